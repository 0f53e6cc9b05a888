import { isRecord } from "../../diagnostics/shape.ts";
import { chatGptRefusal } from "../auth/chatgpt-auth.ts";
import type { Admitted, Gate } from "../auth/gate.ts";
import { bearerToken } from "../auth/identity.ts";
import type { Identity } from "../auth/settings.ts";
import type { RouteContext } from "../define/route-types.ts";
import { checkedAccess } from "../define/safety-rules.ts";
import type { Runtime } from "../runtime.ts";
import { SetupError } from "../setup-error.ts";
import { readBody } from "./body.ts";
import type { Account } from "./rate-limit.ts";
import type { Refusal } from "./refusal.ts";
import { limitsOf } from "./settings.ts";

/** What the surroundings know of a request beyond its bytes. */
export interface RequestFacts {
  /** The other end of the connection. */
  remoteAddress?: string;
  /** The body, if a framework has read it already. */
  parsedBody?: unknown;
  /** No rate limit counts it. */
  isUnmetered?: boolean;
  /** What the platform passes to `fetch` after the request, for the app's routes. */
  platform?: { env: object; execution?: unknown };
}

/** Both methods throw a `Refusal`. */
export interface Admission {
  /** Takes a request past rate limits, auth and body limits, the cheapest first. */
  toMcp(request: Request, facts: RequestFacts): Promise<{ body: unknown; authInfo?: Admitted }>;
  /** Takes a request past rate limits. Auth waits until the route asks, as a webhook brings no token. */
  toRoute(request: Request, facts: RequestFacts): Promise<RouteContext["identity"]>;
}

export async function createAdmission(runtime: Runtime, gate: Gate | undefined, proxyHops: number): Promise<Admission> {
  const { rate, bodyBytes } = limitsOf(runtime.definition?.limits);
  const settings = rate === true ? {} : rate || undefined;
  const limiter = settings && (await import("./rate-limit.ts")).createRateLimiter(settings, proxyHops);
  // All who hold a static token are one user.
  const per = settings?.per ?? (runtime.definition?.auth?.type === "token" ? "address" : "user");

  // An issuer's signature cannot be guessed.
  const isGuessable = runtime.definition?.auth?.type !== "oauth";

  /** A wrong guess counts against the address. No other failure does, as that would shut out its good callers. */
  async function authenticate(request: Request, address: Account | undefined): Promise<Admitted | undefined> {
    const guesser = address && isGuessable && bearerToken(request) ? address : undefined;
    await guesser?.check();
    try {
      return await gate?.authenticate(request);
    } catch (refusal) {
      await guesser?.spend(1);
      throw refusal;
    }
  }

  function authorize(body: unknown, identity: Identity): void {
    try {
      for (const { method, params } of [body].flat().filter(isRecord))
        if (isRecord(params)) gate?.authorize(runtime.access?.ofRequest(method, params), identity);
    } catch (refusal) {
      throw chatGptRefusal(body, (refusal as Refusal).headers?.["www-authenticate"]) ?? refusal;
    }
  }

  const toMcp: Admission["toMcp"] = async (request, { remoteAddress, parsedBody, isUnmetered }) => {
    const address = isUnmetered ? undefined : limiter?.ofAddress(request, remoteAddress);
    const authInfo = gate && (await authenticate(request, address));
    const identity = authInfo?.extra.identity;
    const account = address && identity && per === "user" ? limiter?.ofUser(identity.subject) : address;
    if (account) await account.spend(1);
    if (request.method !== "POST") return { body: undefined, authInfo };

    const body = await readBody(request, bodyBytes, parsedBody);
    if (Array.isArray(body) && body.length > 1) await account?.spend(body.length - 1);
    if (identity) authorize(body, identity);
    return { body, authInfo };
  };

  const toRoute: Admission["toRoute"] = async (request, { remoteAddress, isUnmetered }) => {
    if (!isUnmetered) await limiter?.ofAddress(request, remoteAddress).spend(1);
    let admitted: Promise<Admitted> | undefined;
    return async (access) => {
      if (!gate) throw new SetupError("A route asks for the caller's identity, but defineApp has no auth. Add auth.");
      admitted ??= gate.authenticate(request);
      const { identity } = (await admitted).extra;
      gate.authorize(checkedAccess(access), identity);
      return identity;
    };
  };

  return { toMcp, toRoute };
}
