import {
  createMcpHandler,
  isJSONRPCRequest,
  legacyStatelessFallback,
  type McpRequestContext,
  type McpServer,
  PROTOCOL_VERSION_META_KEY,
} from "@modelcontextprotocol/server";
import { isRecord } from "../../diagnostics/shape.ts";
import type { CallerAuthInfo } from "../auth/authenticator.ts";
import { chatGptChallenge } from "../auth/chatgpt-auth.ts";
import type { Runtime } from "../runtime.ts";
import { exchange, hasLegacyHeaders } from "./legacy-exchange.ts";

export interface McpEndpoint {
  serve(request: Request, body: unknown, authInfo?: CallerAuthInfo): Promise<Response>;
  endStreams(): Promise<void>;
}

function neededTools(body: unknown): string[] | undefined {
  if (!isRecord(body) || body.method === "tools/list") return undefined;
  return body.method === "tools/call" && isRecord(body.params) ? [String(body.params.name)] : [];
}

function claimsVersion(body: Record<string, unknown>): boolean {
  return isRecord(body.params) && isRecord(body.params._meta) && PROTOCOL_VERSION_META_KEY in body.params._meta;
}

/** MCP over HTTP for both eras, with a fresh server for each request. */
export function createMcpEndpoint(runtime: Runtime): McpEndpoint {
  const bodies = new WeakMap<Request, unknown>();

  function factory(ctx: McpRequestContext): Promise<McpServer> {
    return runtime.createServer({
      ...ctx,
      identity: (ctx.authInfo as CallerAuthInfo | undefined)?.extra.identity,
      neededTools: ctx.requestInfo && neededTools(bodies.get(ctx.requestInfo)),
    });
  }
  // The SDK answers 500 for a factory that throws, and tells nobody why.
  const reportingFactory: typeof factory = (ctx) =>
    factory(ctx).catch((error: unknown) => {
      runtime.report({ type: "error", error });
      throw error;
    });
  const bothEras = createMcpHandler(reportingFactory);
  // Closing a handler ends its calls too, so streams have one to themselves.
  const streams = createMcpHandler(reportingFactory);
  // Refuses 2026-07-28 as any 2025 server does, which is what makes clients fall back.
  const legacyOnly = legacyStatelessFallback(reportingFactory);

  async function serve(request: Request, body: unknown, authInfo?: CallerAuthInfo): Promise<Response> {
    bodies.set(request, body);
    if (isRecord(body) && !claimsVersion(body) && hasLegacyHeaders(request) && isJSONRPCRequest(body)) {
      const server = await factory({ era: "legacy", authInfo, requestInfo: request });
      const challenge = await server.resolveScopeChallenge?.({ request: body, authInfo });
      if (!challenge) return exchange(server, body, request, authInfo);
    }
    const modern = isRecord(body) && body.method === "subscriptions/listen" ? streams : bothEras;
    const handler = (await runtime.speaksModern()) ? modern.fetch : legacyOnly;
    const response = await handler(request, { parsedBody: body, authInfo });
    if (response.status !== 403) return response;
    return chatGptChallenge(body, response.headers.get("www-authenticate"))?.toResponse() ?? response;
  }

  return { serve, endStreams: streams.close };
}
