import { Refusal } from "../http/refusal.ts";
import type { Env } from "../http/settings.ts";
import { SetupError } from "../setup-error.ts";
import { sha256Hex } from "../sha256.ts";
import type { CustomAuth, OAuth, TokenAuth, VerifiedCaller } from "./settings.ts";

/** Throws a `Refusal` for a bad token whose fault can be named, and any other error when it cannot be checked. */
export type Verifier = CustomAuth["verify"];

export const CLOCK_TOLERANCE_SECONDS = 30;
const SHORTEST_TOKEN = 16;

export const badToken = (reason: string): Refusal => new Refusal(401, reason);

function staticVerifier({ env: name, grants }: TokenAuth, env: Env): Verifier {
  const secret = env[name]?.trim() ?? "";
  if (secret.length < SHORTEST_TOKEN || /[^!-~]/.test(secret)) {
    const fault = secret ? `must be at least ${SHORTEST_TOKEN} ASCII characters, without spaces` : "is not set";
    throw new SetupError(
      `The environment variable ${name}, which holds the app's token, ${fault}. Make one with: node -p "crypto.randomUUID()". A built server doesn't read .env.`,
    );
  }
  // The time that comparing two digests takes says nothing of the secret.
  const digest = sha256Hex(secret);
  const caller: VerifiedCaller = { subject: "token", ...grants };
  return (token) => (sha256Hex(token) === digest ? caller : undefined);
}

export async function createVerifier(auth: TokenAuth | OAuth | CustomAuth, env: Env): Promise<Verifier> {
  if (auth.type === "token") return staticVerifier(auth, env);
  if (auth.type === "custom") return (token, request) => auth.verify(token, request);
  return (await import("./jwt-verifier.ts")).jwtVerifier(auth);
}
