import type { HttpRequest } from "./messages.ts";
import { send } from "./send.ts";

const running = new Map<number, AbortController>();

/** What the front door knows of each request beyond its bytes. */
export const requestDetails = new WeakMap<Request, HttpRequest>();

export function abortHttp(id: number): void {
  running.get(id)?.abort();
}

export async function serveHttp(
  id: number,
  details: HttpRequest,
  fetch: (request: Request) => Promise<Response>,
): Promise<void> {
  const controller = new AbortController();
  running.set(id, controller);
  try {
    const { url, method, headers, body } = details;
    const request = new Request(url, { method, headers, body, signal: controller.signal });
    requestDetails.set(request, details);
    const response = await fetch(request);
    const head = { status: response.status, headers: [...response.headers] };
    if (response.body && response.headers.get("content-type")?.startsWith("text/event-stream")) {
      send({ type: "http", id, head, done: false });
      for await (const chunk of response.body) send({ type: "http", id, chunk, done: false });
      send({ type: "http", id, done: true });
    } else {
      send({ type: "http", id, head, chunk: new Uint8Array(await response.arrayBuffer()), done: true });
    }
  } catch {
    send({ type: "http", id, head: { status: 500, headers: [] }, done: true });
  } finally {
    running.delete(id);
  }
}
