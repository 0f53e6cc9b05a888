import { isRecord } from "../../diagnostics/shape.ts";
import type { Authenticator, CallerAuthInfo } from "../auth/authenticator.ts";
import { chatGptChallenge } from "../auth/chatgpt-auth.ts";
import { bearerToken } from "../auth/identity.ts";
import type { Identity } from "../auth/settings.ts";
import type { RouteContext } from "../define/route-types.ts";
import { checkedAccess } from "../define/safety-rules.ts";
import type { Runtime } from "../runtime.ts";
import { SetupError } from "../setup-error.ts";
import { readBody } from "./body.ts";
import type { HttpError } from "./http-error.ts";
import type { Quota } from "./rate-limit.ts";
import { limitsOf } from "./settings.ts";

/** What the surroundings know of a request beyond its bytes. */
export interface ConnectionInfo {
  /** The other end of the connection. */
  remoteAddress?: string;
  /** The body, if a framework has read it already. */
  parsedBody?: unknown;
  /** No rate limit counts it. */
  isUnmetered?: boolean;
  /** What the platform passes to `fetch` after the request, for the app's routes. */
  platform?: { env: object; execution?: unknown };
}

/** Both methods throw an `HttpError`. */
export interface RequestGuard {
  /** Takes a request past rate limits, auth and body limits, the cheapest first. */
  checkMcp(request: Request, connection: ConnectionInfo): Promise<{ body: unknown; authInfo?: CallerAuthInfo }>;
  /** Takes a request past rate limits. Auth waits until the route asks, as a webhook brings no token. */
  checkRoute(request: Request, connection: ConnectionInfo): Promise<RouteContext["identity"]>;
}

export async function createRequestGuard(
  runtime: Runtime,
  authenticator: Authenticator | undefined,
  proxyHops: number,
): Promise<RequestGuard> {
  const { rate, bodyBytes } = limitsOf(runtime.definition?.limits);
  const settings = rate === true ? {} : rate || undefined;
  const limiter = settings && (await import("./rate-limit.ts")).createRateLimiter(settings, proxyHops);
  // All who hold a static token are one user.
  const per = settings?.per ?? (runtime.definition?.auth?.type === "token" ? "address" : "user");

  // An issuer's signature cannot be guessed.
  const isGuessable = runtime.definition?.auth?.type !== "oauth";

  /** A wrong guess counts against the address. No other failure does, as that would shut out its good callers. */
  async function authenticate(request: Request, address: Quota | undefined): Promise<CallerAuthInfo | undefined> {
    const failedAttempts = address && isGuessable && bearerToken(request) ? address : undefined;
    await failedAttempts?.check();
    try {
      return await authenticator?.authenticate(request);
    } catch (refusal) {
      await failedAttempts?.consume(1);
      throw refusal;
    }
  }

  function authorize(body: unknown, identity: Identity): void {
    try {
      for (const { method, params } of [body].flat().filter(isRecord))
        if (isRecord(params)) authenticator?.authorize(runtime.access?.ofRequest(method, params), identity);
    } catch (refusal) {
      throw chatGptChallenge(body, (refusal as HttpError).headers?.["www-authenticate"]) ?? refusal;
    }
  }

  const checkMcp: RequestGuard["checkMcp"] = async (request, { remoteAddress, parsedBody, isUnmetered }) => {
    const address = isUnmetered ? undefined : limiter?.ofAddress(request, remoteAddress);
    const authInfo = authenticator && (await authenticate(request, address));
    const identity = authInfo?.extra.identity;
    const quota = address && identity && per === "user" ? limiter?.ofUser(identity.subject) : address;
    if (quota) await quota.consume(1);
    if (request.method !== "POST") return { body: undefined, authInfo };

    const body = await readBody(request, bodyBytes, parsedBody);
    if (Array.isArray(body) && body.length > 1) await quota?.consume(body.length - 1);
    if (identity) authorize(body, identity);
    return { body, authInfo };
  };

  const checkRoute: RequestGuard["checkRoute"] = async (request, { remoteAddress, isUnmetered }) => {
    if (!isUnmetered) await limiter?.ofAddress(request, remoteAddress).consume(1);
    let admitted: Promise<CallerAuthInfo> | undefined;
    return async (access) => {
      if (!authenticator)
        throw new SetupError("A route asks for the caller's identity, but defineApp has no auth. Add auth.");
      admitted ??= authenticator.authenticate(request);
      const { identity } = (await admitted).extra;
      authenticator.authorize(checkedAccess(access), identity);
      return identity;
    };
  };

  return { checkMcp, checkRoute };
}
