import {
  DISCOVER,
  type Fields,
  isRpcRequest,
  LISTEN,
  METHOD_NOT_FOUND,
  MODERN_VERSION,
  type Rpc,
  rpcError,
  rpcResult,
  SUBSCRIPTION_KEY,
} from "../mcp/messages.ts";
import { ACCEPTED, jsonReply, type Reply, streamReply, toSseEvent } from "../mcp/reply.ts";
import { type ProxyRequest, SESSION_HEADER } from "../mcp/request.ts";

const INFO = { name: "mcp-app dev", version: "0.0.0" };
const CAPABILITIES = { tools: { listChanged: true }, resources: { listChanged: true }, prompts: { listChanged: true } };
const DOWN = "The server doesn't start. The terminal of mcp-app dev shows why; dev recovers once that is fixed.";

const RESULTS = new Map<string | undefined, Fields>([
  ["ping", {}],
  ["tools/list", { tools: [] }],
  ["prompts/list", { prompts: [] }],
  ["resources/list", { resources: [] }],
  ["resources/templates/list", { resourceTemplates: [] }],
  [DISCOVER, { supportedVersions: [MODERN_VERSION], capabilities: CAPABILITIES }],
]);

function acknowledgement({ id, params }: Rpc): Rpc {
  const agreed = { notifications: params?.notifications, _meta: { [SUBSCRIPTION_KEY]: id } };
  return { jsonrpc: "2.0", method: "notifications/subscriptions/acknowledged", params: agreed };
}

/** Answers while the server is down, so that hosts stay connected. Its auth is unknown then, so this reveals nothing. */
export function fallbackReply({ method, path, message, client }: ProxyRequest, isExternal: boolean): Reply {
  if (!path.startsWith("/mcp")) return { status: 503, headers: {}, body: DOWN };
  if (method === "GET") return { status: 405, headers: {} };
  if (!isRpcRequest(message)) return ACCEPTED;
  if (message.method === LISTEN) return streamReply([toSseEvent(acknowledgement(message))]);
  if (message.method === "initialize") {
    const result = { protocolVersion: message.params?.protocolVersion, capabilities: CAPABILITIES, serverInfo: INFO };
    const reply = jsonReply(rpcResult(message, result));
    return { ...reply, headers: { ...reply.headers, [SESSION_HEADER]: client?.newSessionId() } };
  }
  // The client then falls back to the older era, which an unknown server is likelier to speak.
  if (message.method === DISCOVER && isExternal) return jsonReply(rpcError(message, DOWN, METHOD_NOT_FOUND));
  const result = RESULTS.get(message.method);
  return jsonReply(result ? rpcResult(message, result) : rpcError(message, DOWN));
}
