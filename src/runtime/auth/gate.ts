import { type AuthInfo, getOAuthProtectedResourceMetadataUrl } from "@modelcontextprotocol/server";
import { Refusal } from "../http/refusal.ts";
import type { Env } from "../http/settings.ts";
import type { Runtime } from "../runtime.ts";
import { denialOf } from "./access-rules.ts";
import { toIdentity } from "./identity.ts";
import { secureUrl } from "./secure-url.ts";
import type { Access, CustomAuth, Identity, OAuth, TokenAuth } from "./settings.ts";
import { badToken, CLOCK_TOLERANCE_SECONDS, createVerifier } from "./verifier.ts";

export type Admitted = AuthInfo & { extra: { identity: Identity } };

/** Auth as HTTP shows it. Both methods throw a `Refusal` that holds the challenge. */
export interface Gate {
  /** The server's public URL and its protected-resource metadata, when there is an issuer. */
  resource?: URL;
  metadata?: object;
  authenticate(request: Request): Promise<Admitted>;
  authorize(access: Access | undefined, identity: Identity): void;
}

export async function createGate(auth: TokenAuth | OAuth | CustomAuth, runtime: Runtime, env: Env): Promise<Gate> {
  const issued = auth.type !== "token" && ("issuer" in auth || "resource" in auth) ? auth : undefined;
  if (issued) secureUrl("auth.issuer", issued.issuer);
  const resource = issued && secureUrl("auth.resource", issued.resource);
  const resourceMetadataUrl = resource && getOAuthProtectedResourceMetadataUrl(resource);
  const required = (auth.type !== "token" && auth.requiredScopes) || [];
  const verify = await createVerifier(auth, env);

  function challenge(status: number, message: string, error?: string, scopes: readonly string[] = []): Refusal {
    const fields = {
      error,
      error_description: error && message,
      scope: [...new Set([...required, ...scopes])].join(" "),
      resource_metadata: resourceMetadataUrl,
    };
    const pairs = Object.entries(fields).flatMap(([name, value]) => (value ? `${name}="${value}"` : []));
    return new Refusal(status, message, { "www-authenticate": `Bearer ${pairs.join(", ") || 'realm="mcp"'}` });
  }

  function authorize(access: Access | undefined, identity: Identity): void {
    const denial = denialOf(access, identity);
    if (!denial) return;
    // Signing in again brings no role, so that refusal has no challenge for a client to act on.
    throw denial.scopes
      ? challenge(403, denial.message, "insufficient_scope", denial.scopes)
      : new Refusal(403, denial.message);
  }

  async function identify(token: string, request: Request): Promise<Identity> {
    try {
      const caller = await verify(token, request);
      if (!caller) throw badToken("The token is not valid.");
      if (typeof caller.subject !== "string" || !caller.subject)
        throw new Error("auth.verify must return { subject } for a good token, and undefined for a bad one.");
      if (caller.expiresAt !== undefined && !(caller.expiresAt + CLOCK_TOLERANCE_SECONDS > Date.now() / 1000))
        throw badToken("The token has expired.");
      return toIdentity(caller);
    } catch (error) {
      if (error instanceof Refusal) throw challenge(401, error.message, "invalid_token");
      const cause = String((error as Error)?.stack ?? error).replaceAll(token, "[token]");
      runtime.report({ type: "error", error: `A token could not be checked. ${cause}` });
      // Not 401, at which a client would throw a good token away.
      throw new Refusal(503, "The token cannot be checked just now.", { "retry-after": "5" });
    }
  }

  async function authenticate(request: Request): Promise<Admitted> {
    const token = /^Bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
    if (!token) throw challenge(401, "This server needs the header Authorization: Bearer TOKEN.");
    const identity = await identify(token, request);
    authorize({ scopes: required }, identity);
    const { clientId = identity.subject, scopes, expiresAt } = identity;
    return { token, clientId, scopes, expiresAt, resource, resourceMetadataUrl, extra: { identity } };
  }

  const allScopes = [...new Set([...required, ...(runtime.access?.all ?? []).flatMap(({ scopes = [] }) => scopes)])];
  const metadata = issued && {
    resource: issued.resource,
    resource_name: runtime.definition?.title ?? runtime.definition?.name,
    authorization_servers: [issued.issuer],
    bearer_methods_supported: ["header"],
    ...(allScopes.length > 0 && { scopes_supported: allScopes }),
  };
  return { resource, metadata, authenticate, authorize };
}
