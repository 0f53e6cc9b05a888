import { INTERNAL_ERROR, type JSONRPCMessage, type McpServer } from "@modelcontextprotocol/server";
import type { Report } from "../runtime-event.ts";
import { findJsonError } from "./json-error.ts";

function sendable(message: JSONRPCMessage, report: Report): JSONRPCMessage {
  if ("method" in message) return message;
  const problem = findJsonError("result" in message ? message.result : { error: message.error });
  if (!problem) return message;
  const text = `The reply is not JSON: ${problem}`;
  report({ type: "error", error: text });
  return { jsonrpc: "2.0", id: message.id, error: { code: INTERNAL_ERROR, message: text } };
}

/**
 * The SDK sends nothing for a reply that JSON cannot hold, and its caller waits forever. This is no layer, as the
 * user's middleware is outside those.
 */
export function guardReplies({ server }: McpServer, report: Report): void {
  const connect = server.connect.bind(server);
  server.connect = (transport) => {
    const send = transport.send.bind(transport);
    transport.send = (message, options) => send(sendable(message, report), options);
    return connect(transport);
  };
}
