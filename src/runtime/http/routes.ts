import type { RouteContext, Routes } from "../define/route-types.ts";
import type { Runtime } from "../runtime.ts";
import { SetupError } from "../setup-error.ts";
import { preflightHeaders } from "./cors.ts";
import { HttpError } from "./http-error.ts";
import { isPublicRoute, notFound } from "./paths.ts";
import type { ConnectionInfo, RequestGuard } from "./request-guard.ts";
import { limitsOf } from "./settings.ts";
import { parseHost } from "./site-guard.ts";
import type { DeployedPolicy } from "./site-policy.ts";

/** Throws an `HttpError`, or whatever the route throws. */
export type ServeRoute = (request: Request, connection: ConnectionInfo) => Promise<Response>;

/** Passes the request on unchanged. Aborts `controller` if a body with no declared length turns out too large. */
function withBodyLimit(request: Request, maxBytes: number, controller: AbortController): Request {
  const { url, method, headers, signal } = request;
  const tooLarge = (): HttpError =>
    new HttpError(413, `The request body is over ${maxBytes} bytes (limits.routeBytes).`);
  const length = headers.get("content-length");
  if (Number(length) > maxBytes) throw tooLarge();
  const endsAtLength = length !== null && !headers.has("transfer-encoding");
  if (endsAtLength || !request.body) return request;

  let received = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output): void {
      received += chunk.length;
      if (received > maxBytes) controller.abort(tooLarge());
      controller.signal.throwIfAborted();
      output.enqueue(chunk);
    },
  });
  const streamed = { method, headers, signal, body: request.body.pipeThrough(counter), duplex: "half" as const };
  return new Request(url, streamed);
}

function rejectionOf(signal: AbortSignal): Promise<never> {
  return new Promise((_resolve, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
}

/** Not `instanceof`: on Node, the server library puts a class of its own in the global's place. */
function asResponse(answer: unknown): Response {
  if (answer === undefined) return notFound();
  if (typeof (answer as Response | null)?.arrayBuffer === "function") return answer as Response;
  throw new SetupError("A route returned no Response. Return one, such as Response.json(data), or undefined for 404.");
}

/**
 * A preflight carries no token, and a route that ignores the method would run for it, so it is answered here. The page
 * still needs a token for the request itself, and the route's own CORS headers to read the reply.
 */
function answerPreflight({ method, headers }: Request): Response | undefined {
  const requested = headers.get("access-control-request-method");
  if (method !== "OPTIONS" || !requested) return undefined;
  const allowed = { "access-control-allow-origin": "*", "access-control-allow-methods": requested };
  return new Response(null, {
    status: 204,
    headers: { ...preflightHeaders(headers.get("access-control-request-headers")), ...allowed },
  });
}

/** A browser lets any site's page post to any server, even one on loopback. It only hides the reply. */
function assertOwnOrigin({ method, headers, url }: Request, sites: DeployedPolicy): void {
  const origin = headers.get("origin");
  if (origin === null || /^(GET|HEAD|OPTIONS)$/.test(method) || sites.sharesWith(origin)) return;
  // With a strict referrer policy, the server's own page sends the Origin "null".
  if (headers.get("sec-fetch-site") === "same-origin" || parseHost(origin)?.host === new URL(url).host) return;
  const fix = "To let a widget or another site use this route, add its path to publicRoutes in defineApp.";
  throw new HttpError(403, `The Origin "${origin}" is not allowed. ${fix}`);
}

/** Serves the app's own routes, within its limits. */
export function createRoutes(
  routes: Routes,
  { definition, running }: Runtime,
  guard: RequestGuard,
  sites: DeployedPolicy,
): ServeRoute {
  const { routeBytes, callSeconds } = limitsOf(definition?.limits);
  const hasAuth = (definition?.auth?.type ?? "none") !== "none";
  const late = `A route took more than ${callSeconds} s to answer (limits.callSeconds). It may still complete, so check its outcome before you repeat it.`;

  async function call(request: Request, ctx: RouteContext, execution: unknown): Promise<unknown> {
    return typeof routes === "function"
      ? routes(request, ctx)
      : routes.fetch(request, ctx as never, execution as never);
  }

  return async (request, connection) => {
    const isPublic = isPublicRoute(definition?.publicRoutes ?? [], request.url);
    // With auth, the token is the guard: a browser never adds one by itself.
    if (!isPublic && !hasAuth) assertOwnOrigin(request, sites);
    const isPrivate = hasAuth && !isPublic;
    const preflight = isPrivate && answerPreflight(request);
    if (preflight) return preflight;
    const identity = await guard.checkRoute(request, connection, isPrivate);
    const controller = new AbortController();
    const limited = withBodyLimit(request, routeBytes, controller);
    const timer = setTimeout(() => controller.abort(new HttpError(504, late)), callSeconds * 1000);
    try {
      const aborted = rejectionOf(controller.signal);
      const answer = call(limited, { ...connection.platform?.env, identity }, connection.platform?.execution);
      return asResponse(await running.track(Promise.race([aborted, answer])));
    } finally {
      clearTimeout(timer);
    }
  };
}
