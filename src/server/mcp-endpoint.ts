import {
  type AuthInfo,
  createMcpHandler,
  DEFAULT_MAX_REQUEST_BODY_SIZE,
  isJSONRPCRequest,
  legacyStatelessFallback,
  type McpRequestContext,
  type McpServer,
  PROTOCOL_VERSION_META_KEY,
  readRequestBody,
} from "@modelcontextprotocol/server";
import { isRecord } from "../spec/shape.ts";
import { exchange, hasLegacyHeaders } from "./legacy-exchange.ts";
import { rpcError } from "./rpc-error.ts";
import type { Runtime } from "./runtime.ts";

export interface McpEndpoint {
  fetch(request: Request, authInfo?: AuthInfo): Promise<Response>;
  close(): Promise<void>;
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

  async function factory(ctx: McpRequestContext): Promise<McpServer> {
    try {
      return await runtime.createServer({
        ...ctx,
        neededTools: ctx.requestInfo && neededTools(bodies.get(ctx.requestInfo)),
      });
    } catch (error) {
      runtime.report({ type: "error", error });
      throw error;
    }
  }
  const bothEras = createMcpHandler(factory);
  // Refuses 2026-07-28 as any 2025 server does, which is what makes clients fall back.
  const legacyOnly = legacyStatelessFallback(factory);

  async function serve(request: Request, body: unknown, authInfo: AuthInfo | undefined): Promise<Response> {
    bodies.set(request, body);
    if (isRecord(body) && !claimsVersion(body) && hasLegacyHeaders(request) && isJSONRPCRequest(body)) {
      const server = await factory({ era: "legacy", authInfo, requestInfo: request });
      const challenge = await server.resolveScopeChallenge?.({ request: body, authInfo });
      if (!challenge) return exchange(server, body, request, authInfo);
    }
    const handler = (await runtime.speaksModern()) ? bothEras.fetch : legacyOnly;
    return handler(request, { parsedBody: body, authInfo });
  }

  async function fetch(request: Request, authInfo?: AuthInfo): Promise<Response> {
    if (request.method !== "POST") return rpcError(405, -32000, "Method not allowed.", { allow: "POST" });
    let body: unknown;
    try {
      const read = await readRequestBody(request, DEFAULT_MAX_REQUEST_BODY_SIZE);
      if (read.tooLarge)
        return rpcError(413, -32000, `The request body is over ${DEFAULT_MAX_REQUEST_BODY_SIZE} bytes.`);
      body = JSON.parse(read.text);
    } catch {
      return rpcError(400, -32700, "Parse error: the request body is not valid JSON.");
    }
    return serve(request, body, authInfo).catch(() => rpcError(500, -32603, "Internal server error"));
  }

  return { fetch, close: bothEras.close };
}
