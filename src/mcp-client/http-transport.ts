import { isJSONRPCRequest, ProtocolErrorCode, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

export const SERVER_GONE = "The server went away before it answered.";

type Send = StreamableHTTPClientTransport["send"];

/** The official transport, except that a request fails when its stream ends for good, and not at its deadline. */
export class HttpTransport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<Send>): ReturnType<Send> {
    if (!isJSONRPCRequest(message) || options?.onRequestStreamEnd) return super.send(message, options);
    const error = { code: ProtocolErrorCode.InternalError, message: SERVER_GONE };
    // If the request has had its answer, the client ignores this second one.
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: "2.0", id: message.id, error });
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}
