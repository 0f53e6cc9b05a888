import { INTERNAL_ERROR } from "@modelcontextprotocol/server";
import { isRecord } from "../../diagnostics/shape.ts";
import { assertSafe } from "../define/safety-rules.ts";
import { createMcpEndpoint } from "../mcp/mcp-endpoint.ts";
import type { Runtime } from "../runtime.ts";
import { createAdmission, type RequestFacts } from "./admission.ts";
import { serveBuiltFile } from "./built-files.ts";
import { preflightHeaders, sharingHeaders } from "./cors.ts";
import { kindOfPath, notFound, type PathKind } from "./paths.ts";
import { Refusal } from "./refusal.ts";
import { createRoutes } from "./routes.ts";
import { type Env, httpSettingsOf } from "./settings.ts";
import { siteRefusal } from "./site-guard.ts";
import { deployedPolicy } from "./site-policy.ts";

export interface HttpAppOptions {
  env: Env;
  /** Dev's front door has checked Host and Origin by its own rules. */
  isGuarded?: boolean;
  /** Gets each reply to `resources/read`. */
  compress?(request: Request, response: Response): Promise<Response>;
}

export interface HttpApp {
  /** Never rejects. */
  fetch(request: Request, facts?: RequestFacts): Promise<Response>;
  /** Ends the notification streams, which would otherwise stay open for ever. Calls go on. */
  endStreams(): Promise<void>;
}

function preflight({ headers }: Request): Response {
  return new Response(null, { status: 204, headers: preflightHeaders(headers.get("access-control-request-headers")) });
}

/** All that the app serves over HTTP, in dev and on every target. Throws a `SetupError` rather than serve unguarded. */
export async function createHttpApp(runtime: Runtime, { env, isGuarded, compress }: HttpAppOptions): Promise<HttpApp> {
  assertSafe(runtime.definition, runtime.widgets.names());
  const { auth, http, routes } = runtime.definition ?? {};
  const { allowedHosts, allowedOrigins, proxyHops } = httpSettingsOf(http, env);
  const hasAuth = auth && auth.type !== "none";
  const gate = hasAuth ? await (await import("../auth/gate.ts")).createGate(auth, runtime, env) : undefined;
  const sites = deployedPolicy(gate?.resource ? [...allowedHosts, gate.resource.host] : allowedHosts, allowedOrigins);
  const admission = await createAdmission(runtime, gate, proxyHops);
  const serveRoute = routes && createRoutes(routes, runtime, admission);
  const endpoint = createMcpEndpoint(runtime);

  function publish(request: Request): Response {
    if (!gate?.metadata) return new Response("This server has no OAuth issuer.", { status: 404 });
    const response = request.method === "OPTIONS" ? preflight(request) : Response.json(gate.metadata);
    response.headers.set("access-control-allow-origin", "*");
    return response;
  }

  async function answerOwn(request: Request, facts: RequestFacts, url: URL, kind: PathKind): Promise<Response> {
    if (kind === "metadata") return publish(request);
    // Before the guard: a load balancer asks by address.
    if (kind === "health") return Response.json({ status: "ok" });
    const refusal = !isGuarded && siteRefusal(sites, url.host, request.headers.get("origin") ?? undefined);
    if (refusal) throw refusal;
    if (request.method === "OPTIONS") return preflight(request);
    const { body, authInfo } = await admission.toMcp(request, facts);
    if (request.method !== "POST")
      return new Refusal(405, "Method not allowed.", { allow: "POST, OPTIONS" }).toResponse();
    const response = await endpoint.serve(request, body, authInfo);
    return compress && isRecord(body) && body.method === "resources/read" ? compress(request, response) : response;
  }

  /** Origin is left to the route: a form from an issuer and an upload from a widget both come from other sites. */
  async function answerRoute(request: Request, facts: RequestFacts, url: URL): Promise<Response> {
    if (!serveRoute) return notFound();
    const refusal = !isGuarded && siteRefusal(sites, url.host, undefined);
    if (refusal) return failure(refusal, request);
    const began = performance.now();
    const { method } = request;
    const response = await serveRoute(request, facts).catch((error: unknown) => {
      if (error instanceof Refusal || request.signal.aborted) return failure(error, request);
      runtime.report({ type: "error", error, route: `${method} ${url.pathname}` });
      return new Response("Internal server error", { status: 500 });
    });
    runtime.report({
      type: "route",
      method,
      path: url.pathname,
      status: response.status,
      ms: performance.now() - began,
    });
    return response;
  }

  function failure(error: unknown, request: Request): Response {
    if (error instanceof Refusal) {
      runtime.report({ type: "refusal", status: error.status, reason: error.message });
      return error.toResponse();
    }
    if (!request.signal.aborted) runtime.report({ type: "error", error });
    return new Refusal(500, "Internal server error", {}, INTERNAL_ERROR).toResponse();
  }

  async function fetch(request: Request, facts: RequestFacts = {}): Promise<Response> {
    const url = new URL(request.url);
    const kind = kindOfPath(url.pathname);
    // Before the guard and the gate: these files are public, and a CDN may ask under any name.
    if (kind === "route") return serveBuiltFile(runtime, request, url) ?? answerRoute(request, facts, url);
    const response = await answerOwn(request, facts, url, kind).catch((error: unknown) => failure(error, request));
    const origin = request.headers.get("origin");
    if (origin && sites.sharesWith(origin)) {
      for (const [name, value] of sharingHeaders(origin)) response.headers.set(name, value);
      response.headers.append("vary", "origin");
    }
    return response;
  }

  return { fetch, endStreams: endpoint.endStreams };
}
