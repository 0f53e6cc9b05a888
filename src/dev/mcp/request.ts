import type { IncomingHttpHeaders } from "node:http";
import { isRecord } from "../../diagnostics/shape.ts";
import type { Client } from "./client.ts";
import { modernVersionOf, type Rpc } from "./messages.ts";

export const SESSION_HEADER = "mcp-session-id";
export const VERSION_HEADER = "mcp-protocol-version";

/**
 * A request in the proxy. One from stdio gets HTTP's fields too. It is not a web `Request`, whose body can be read only
 * once: the proxy reads the body at several steps, and sends it again after a restart.
 */
export interface ProxyRequest {
  via: "http" | "stdio";
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  body?: Buffer | string;
  /** The body, parsed. Empty if that is not one message. */
  message: Rpc;
  /** Undefined over HTTP without a session. */
  client?: Client;
  /** The client's IP address, for rate limits. Dev's own requests have none. */
  address?: string;
  /** The encoded test user. Only dev's HTTP server sets this, and only our own worker reads it. */
  testUser?: string;
  /** Aborted when the exchange is over, however it ended. */
  signal: AbortSignal;
}

function encodeHeaderValue(value: unknown): string {
  const text = String(value);
  const isPlain = /^[!-~]([ -~]*[!-~])?$/.test(text) && !text.startsWith("=?base64?");
  return isPlain ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}

/** The arguments that a tool's schema asks to have repeated in headers. */
export function argumentHeaders(schema: unknown, value: unknown): Record<string, string> {
  if (!isRecord(schema) || value === undefined || value === null) return {};
  if (schema["x-mcp-header"])
    return { [`mcp-param-${schema["x-mcp-header"]}`.toLowerCase()]: encodeHeaderValue(value) };
  if (!isRecord(schema.properties) || !isRecord(value)) return {};
  const nested = Object.entries(schema.properties).map(([key, inner]) => argumentHeaders(inner, value[key]));
  return Object.assign({}, ...nested);
}

/** Returns a copy of `request` that POSTs `message`, with the headers that MCP requires. */
export function withMessage(request: ProxyRequest, message: Rpc): ProxyRequest {
  const { "mcp-method": _method, "mcp-name": _name, "last-event-id": _event, ...headers } = request.headers;
  headers["content-type"] = "application/json";
  headers.accept = "application/json, text/event-stream";
  const modernVersion = modernVersionOf(message);
  if (modernVersion) {
    const name = message.params?.name ?? message.params?.uri ?? message.params?.taskId;
    headers[VERSION_HEADER] = modernVersion;
    headers["mcp-method"] = message.method;
    if (name !== undefined) headers["mcp-name"] = encodeHeaderValue(name);
  } else if (message.method === "initialize") delete headers[VERSION_HEADER];
  else if (request.client?.protocolVersion) headers[VERSION_HEADER] ??= request.client.protocolVersion;
  return { ...request, method: "POST", headers, body: JSON.stringify(message), message };
}

/** A request that did not come over HTTP. It is a GET of the notification stream, until passed to `withMessage`. */
export function internalRequest(given: Pick<ProxyRequest, "via" | "client" | "headers" | "signal">): ProxyRequest {
  const version = given.client?.protocolVersion;
  const headers = { ...given.headers, accept: "text/event-stream", ...(version && { [VERSION_HEADER]: version }) };
  return { ...given, method: "GET", path: "/mcp", headers, message: {} };
}
