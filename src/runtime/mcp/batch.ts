// JSON-RPC batches, which only protocol version 2025-03-26 has. The SDK runs a whole batch at once and queues every
// reply in memory, however slowly the client reads.
import {
  isInitializeRequest,
  isJSONRPCNotification,
  isJSONRPCRequest,
  isJSONRPCResponse,
  type JSONRPCMessage,
} from "@modelcontextprotocol/server";

/** The SDK's own limit. */
const MAX_MESSAGES = 100;

const isMessage = (value: unknown): boolean =>
  isJSONRPCRequest(value) || isJSONRPCNotification(value) || isJSONRPCResponse(value);

/** Whether the SDK would accept this body and send several replies. Any other body is left to it. */
export function isBatch(body: unknown): body is JSONRPCMessage[] {
  if (!Array.isArray(body) || body.length < 2 || body.length > MAX_MESSAGES) return false;
  return body.every(isMessage) && body.some(isJSONRPCRequest) && !body.some(isInitializeRequest);
}

type Serve = (message: JSONRPCMessage) => Promise<Response>;

async function* events(batch: JSONRPCMessage[], serve: Serve): AsyncGenerator<Uint8Array> {
  for (const message of batch) {
    const response = await serve(message);
    if (!response.body) continue;
    if (response.headers.get("content-type")?.startsWith("text/event-stream")) yield* response.body;
    else yield new TextEncoder().encode(`event: message\ndata: ${await response.text()}\n\n`);
  }
}

/** Serves the messages in turn, each only when the client has read the reply before it. */
export function serveBatch(batch: JSONRPCMessage[], serve: Serve): Response {
  const source = events(batch, serve);
  const stream = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await source.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => void source.return(undefined),
  });
  const headers = { "content-type": "text/event-stream", "cache-control": "no-cache, no-transform" };
  return new Response(stream, { headers: { ...headers, "x-accel-buffering": "no" } });
}
