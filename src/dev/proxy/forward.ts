import { LIVE_TOOL } from "../../rules/live-protocol.ts";
import type { DevSession } from "../session.ts";
import type { HttpRequest } from "../upstream/worker/messages.ts";
import type { HttpPart } from "../upstream/worker-process.ts";
import { isRepeatable, type Rpc } from "./notifications.ts";

/** Counts a user's tool call as running until the returned function is called. */
export function trackCall({ supervisor }: DevSession, { method, params }: Rpc): () => void {
  let isCounted = method === "tools/call" && params?.name !== LIVE_TOOL;
  if (isCounted) supervisor.runningCalls++;
  return () => {
    // Not at once: if the call crashed the worker, the supervisor must still see it.
    if (isCounted) setImmediate(() => supervisor.runningCalls--);
    isCounted = false;
  };
}

/**
 * Sends a request to the current worker, and gives a function that aborts it. `onPart` gets undefined if the worker
 * died over a request that cannot be sent again.
 */
export function forward(
  session: DevSession,
  request: HttpRequest,
  message: Rpc,
  onPart: (part: HttpPart | undefined) => void,
): () => void {
  let abort: (() => void) | undefined;
  let isAborted = false;

  async function attempt(mayRepeat: boolean): Promise<void> {
    const worker = await session.currentWorker();
    if (isAborted) return;
    const endCall = trackCall(session, message);
    let hasAnswered = false;
    const abortExchange = worker.http(request, (part) => {
      if (!part || part.done) endCall();
      if (!part && mayRepeat && !hasAnswered) return void attempt(false);
      hasAnswered = true;
      onPart(part);
    });
    abort = () => {
      endCall();
      abortExchange();
    };
  }

  void attempt(isRepeatable(message));
  return () => {
    isAborted = true;
    abort?.();
  };
}
