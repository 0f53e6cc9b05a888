// Responses that are streams of server-sent events. An event is handled as its text, so that it is passed on unchanged.
import { ReadableStream } from "node:stream/web";
import { createParser } from "eventsource-parser";
import { parseRpc, type Rpc } from "./messages.ts";

type Events = AsyncIterable<string> | string[];

const SSE_INIT: ResponseInit = { headers: { "content-type": "text/event-stream" } };

export function isSse({ headers, body }: Response): boolean {
  return body !== null && headers.get("content-type")?.startsWith("text/event-stream") === true;
}

export function toSseEvent(message: Rpc): string {
  return `event: message\ndata: ${JSON.stringify(message)}\n\n`;
}

export function parseSseEvent(event: string): Rpc | undefined {
  let message: Rpc | undefined;
  createParser({ onEvent: ({ data }) => (message = parseRpc(data)) }).feed(event);
  return message;
}

async function* encode(events: Events): AsyncGenerator<Uint8Array> {
  for await (const event of events) yield Buffer.from(event);
}

/** Pass a response as `init` to keep its status and headers. */
export function sseResponse(events: Events, init: ResponseInit = SSE_INIT): Response {
  return new Response(ReadableStream.from(encode(events)) as Response["body"], init);
}

/** Yields whole events, so that dev can put its own between them. Any other kind of response has none. */
export async function* sseEvents(response: Response): AsyncGenerator<string> {
  if (!response.body || !isSse(response)) return;
  const decoder = new TextDecoder();
  let buffered = "";
  for await (const chunk of response.body) {
    buffered += decoder.decode(chunk, { stream: true });
    for (let end = /\n\r?\n/.exec(buffered); end; end = /\n\r?\n/.exec(buffered)) {
      const length = end.index + end[0].length;
      yield buffered.slice(0, length);
      buffered = buffered.slice(length);
    }
  }
}

export async function* sseMessages(response: Response): AsyncGenerator<Rpc> {
  for await (const event of sseEvents(response)) {
    const message = parseSseEvent(event);
    if (message) yield message;
  }
}
