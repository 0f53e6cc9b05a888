import { setTimeout as delay } from "node:timers/promises";
import { isRpcResponse } from "../../mcp/messages.ts";
import { isSse, parseSseEvent, sseEvents } from "../../mcp/sse.ts";

/** For a server that names no time of its own. */
const RETRY_MS = 1000;

/**
 * The events of a request, up to its answer. A server that numbers its events may close the stream early, and send
 * the rest to whoever asks with Last-Event-ID. Dev asks, since it reads answers itself and a client on stdio can't.
 */
export async function* eventsUntilAnswer(
  first: Response,
  resume: (lastEventId: string) => Promise<Response>,
  signal: AbortSignal,
): AsyncGenerator<string> {
  let lastEventId: string | undefined;
  let retryMs = RETRY_MS;
  for (let response = first; isSse(response); response = await resume(lastEventId)) {
    try {
      for await (const event of sseEvents(response)) {
        lastEventId = /^id: ?(.+)/m.exec(event)?.[1] ?? lastEventId;
        retryMs = Number(/^retry: ?(\d+)/m.exec(event)?.[1] ?? retryMs);
        yield event;
        if (lastEventId !== undefined && isRpcResponse(parseSseEvent(event) ?? {})) return;
      }
    } catch (error) {
      if (lastEventId === undefined) throw error;
    }
    if (lastEventId === undefined) return;
    await delay(retryMs, undefined, { signal });
  }
  throw new Error("The server refused to resume the stream.");
}
