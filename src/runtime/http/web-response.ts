import type { IncomingMessage } from "node:http";

const NULL_BODY_STATUSES = [204, 205, 304];

/** Reads no more than is asked for, where `Readable.toWeb` would read ahead. */
function toWebStream(incoming: IncomingMessage): ReadableStream<Uint8Array> {
  const chunks = incoming[Symbol.asyncIterator]();
  async function pull(controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    const { done, value } = await chunks.next();
    if (done) controller.close();
    else controller.enqueue(value);
  }
  return new ReadableStream({ pull, cancel: () => void incoming.destroy() }, { highWaterMark: 0 });
}

/** Converts what Node's HTTP client has received. Pass `bytes` if the body has been read already. */
export function toWebResponse(incoming: IncomingMessage, bytes?: Uint8Array<ArrayBuffer>): Response {
  const { statusCode: status = 502 } = incoming;
  const headers = new Headers();
  for (const [name, values = []] of Object.entries(incoming.headers))
    for (const value of [values].flat()) headers.append(name, value);
  if (NULL_BODY_STATUSES.includes(status)) return new Response(null, { status, headers });
  return new Response(bytes ?? toWebStream(incoming), { status, headers });
}
