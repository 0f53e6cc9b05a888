import { isRpcResponse, parseRpc, type Rpc } from "./messages.ts";
import { isSse, parseSseEvent, sseEvents, sseResponse, toSseEvent } from "./sse.ts";

/** An HTTP response that has been read up to the JSON-RPC response in it. */
export interface BufferedResponse {
  /** An unread copy. */
  response: Response;
  /** Undefined if there is none, as in most 401s. */
  answer?: Rpc;
  /** Returns a copy with another answer. */
  with(answer: Rpc): Response;
}

export function accepted(): Response {
  return new Response(null, { status: 202 });
}

/** Reads a body, and returns an unread copy of its response. `clone()` would tee the stream, which is slower. */
export async function peekText(response: Response): Promise<{ text: string; response: Response }> {
  if (!response.body || isSse(response)) return { text: "", response };
  const bytes = Buffer.from(await response.arrayBuffer());
  return { text: bytes.toString(), response: new Response(bytes, response) };
}

async function bufferJson(original: Response): Promise<BufferedResponse> {
  const { text, response } = await peekText(original);
  const message = parseRpc(text);
  const answer = message?.jsonrpc && isRpcResponse(message) ? message : undefined;
  return { response, answer, with: (other) => Response.json(other, { headers: response.headers }) };
}

async function bufferSse(original: Response): Promise<BufferedResponse> {
  const earlier: string[] = [];
  const endingIn = (...last: string[]): Response => sseResponse([...earlier, ...last], original);
  const withAnswer = (other: Rpc): Response => endingIn(toSseEvent(other));
  for await (const event of sseEvents(original)) {
    const answer = parseSseEvent(event);
    if (answer && isRpcResponse(answer)) return { response: endingIn(event), answer, with: withAnswer };
    earlier.push(event);
  }
  return { response: endingIn(), with: withAnswer };
}

export function bufferResponse(response: Response): Promise<BufferedResponse> {
  return isSse(response) ? bufferSse(response) : bufferJson(response);
}
