import { createRemoteJWKSet, type JWTVerifyGetKey } from "jose";
import { secureUrl } from "./secure-url.ts";
import type { OAuth } from "./settings.ts";

const TIMEOUT_MS = 5000;
/** A token signed by an unknown key makes us fetch the keys again, but no more often than this. */
const REFETCH_PAUSE_MS = 3000;

interface IssuerMetadata {
  issuer?: string;
  jwks_uri?: string;
}

async function discoverJwksUri(issuer: string): Promise<URL> {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, "");
  const places = new Set([
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
  ]);
  for (const place of places) {
    const response = await fetch(place, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    const metadata = (await response.json().catch(() => undefined)) as IssuerMetadata | undefined;
    if (!response.ok || !metadata?.jwks_uri) continue;
    if (metadata.issuer === issuer) return secureUrl(`jwks_uri in ${place}`, metadata.jwks_uri);
    throw new Error(`auth.issuer is "${issuer}", but ${place} names "${metadata.issuer}". They must be the same.`);
  }
  throw new Error(`${issuer} publishes no metadata with a jwks_uri. Check auth.issuer, or set auth.jwksUri.`);
}

/** The issuer is first asked when a token arrives, so that its outage cannot keep the server from starting. */
export function issuerKeys(auth: OAuth): JWTVerifyGetKey {
  const keysAt = (url: URL): JWTVerifyGetKey =>
    createRemoteJWKSet(url, { timeoutDuration: TIMEOUT_MS, cooldownDuration: REFETCH_PAUSE_MS });
  let keys = auth.jwksUri === undefined ? undefined : keysAt(secureUrl("auth.jwksUri", auth.jwksUri));
  return async (header, token) => {
    if (!keys) {
      const url = await discoverJwksUri(String(auth.issuer));
      keys ??= keysAt(url);
    }
    return keys(header, token);
  };
}
