import { errors, type JWTPayload, type JWTVerifyOptions, jwtVerify } from "jose";
import { isRecord } from "../../diagnostics/shape.ts";
import { issuerKeys } from "./issuer-keys.ts";
import type { OAuth } from "./settings.ts";
import { CLOCK_TOLERANCE_SECONDS, InvalidTokenError, type Verifier } from "./verifier.ts";

const ALGORITHMS = "RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA Ed25519".split(" ");

/** The errors that are the token's fault. Any other means that the issuer's keys could not be had. */
const TOKEN_ERRORS: Record<string, string> = {
  ERR_JWT_EXPIRED: "The token has expired.",
  ERR_JWS_INVALID: "The token is not a signed JWT.",
  ERR_JWT_INVALID: "The token is not a signed JWT.",
  ERR_JOSE_NOT_SUPPORTED: "The token is not a signed JWT.",
  ERR_JOSE_ALG_NOT_ALLOWED: "The token is not signed with a key of the issuer.",
  ERR_JWKS_NO_MATCHING_KEY: "The token is not signed with a key of the issuer.",
  ERR_JWKS_MULTIPLE_MATCHING_KEYS: "The token is not signed with a key of the issuer.",
  ERR_JWS_SIGNATURE_VERIFICATION_FAILED: "The token is not signed with a key of the issuer.",
};

function explain(error: unknown): never {
  if (error instanceof errors.JWTClaimValidationFailed)
    throw new InvalidTokenError(`The token's ${error.claim} claim is missing or wrong.`);
  const problem = error instanceof errors.JOSEError && TOKEN_ERRORS[error.code];
  throw problem ? new InvalidTokenError(problem) : error;
}

/** A claim's own name may hold dots, as a namespaced one does. */
function claimAt(claims: JWTPayload, path: string): unknown {
  return (
    claims[path] ?? path.split(".").reduce<unknown>((value, key) => (isRecord(value) ? value[key] : undefined), claims)
  );
}

export function jwtVerifier(auth: OAuth): Verifier {
  const keys = issuerKeys(auth);
  const options: JWTVerifyOptions = {
    issuer: auth.issuer,
    audience: auth.audience || auth.resource,
    algorithms: ALGORITHMS,
    requiredClaims: ["exp"],
    clockTolerance: CLOCK_TOLERANCE_SECONDS,
  };

  async function verify(token: string): Promise<JWTPayload> {
    try {
      return (await jwtVerify(token, keys, options)).payload;
    } catch (error) {
      if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
      // An issuer that names no key in its tokens has several candidates while it rotates them.
      for await (const key of error) {
        const verified = await jwtVerify(token, key, options).catch((failure: unknown) => {
          if (!(failure instanceof errors.JWSSignatureVerificationFailed)) throw failure;
        });
        if (verified) return verified.payload;
      }
      throw error;
    }
  }

  return async (token) => {
    const claims = await verify(token).catch(explain);
    const clientId = (claims.client_id ?? claims.azp) as string | undefined;
    const subject = claims.sub ?? clientId;
    if (typeof subject !== "string" || !subject)
      throw new InvalidTokenError("The token's sub claim is missing or wrong.");
    const scopes = claims.scope ?? claims.scp;
    return {
      subject,
      clientId,
      expiresAt: claims.exp,
      roles: [claimAt(claims, auth.rolesClaim ?? "roles")].flat() as string[],
      scopes: typeof scopes === "string" ? scopes.split(" ").filter(Boolean) : (scopes as string[]),
      claims,
    };
  };
}
