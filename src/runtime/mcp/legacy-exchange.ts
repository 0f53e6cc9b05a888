import {
  type AuthInfo,
  isJsonContentType,
  type JSONRPCRequest,
  type McpServer,
  PerRequestHTTPServerTransport,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";

/** Whether a 2025-era request has headers that the SDK would accept. Any other is left to the SDK to refuse. */
export function hasLegacyHeaders({ headers }: Request): boolean {
  const accept = headers.get("accept") ?? "";
  const version = headers.get("mcp-protocol-version");
  return (
    accept.includes("application/json") &&
    accept.includes("text/event-stream") &&
    isJsonContentType(headers.get("content-type")) &&
    (version === null || SUPPORTED_PROTOCOL_VERSIONS.includes(version))
  );
}

/**
 * Answers one 2025-era request as the SDK answers newer ones: in JSON, unless the handler sends progress first.
 * The SDK's own path for this era always streams, which is slower, and which buffering proxies and compression dislike.
 */
export async function exchange(
  server: McpServer,
  message: JSONRPCRequest,
  request: Request,
  authInfo?: AuthInfo,
): Promise<Response> {
  const transport = new PerRequestHTTPServerTransport({ classification: { era: "legacy" } });
  await server.connect(transport);
  const deliver = transport.onmessage;
  // Handlers written for SDK 1.x read the request's headers from `requestInfo`.
  transport.onmessage = (incoming, extra) =>
    deliver?.(incoming, {
      ...extra,
      get requestInfo() {
        return { headers: Object.fromEntries(request.headers), url: new URL(request.url) };
      },
    } as typeof extra);
  const response = await transport.handleMessage(message, { request, authInfo });
  // This era sends every JSON-RPC error with status 200: a 404 would mean that the session has ended.
  return response.status === 200 ? response : new Response(response.body, { headers: response.headers });
}
