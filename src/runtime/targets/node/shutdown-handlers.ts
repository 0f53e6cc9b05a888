// Runs the app's shutdown handlers, in a built server and in dev's worker.
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";

/** For work that a handler started and didn't return. It looks no different from a timer that is never cleared. */
export const UNAWAITED_MS = 2000;

/** Calls the handlers as `emit` would, and waits for their promises. Returns false if one returned none. */
export async function callHandlers<Argument>(
  handlers: ((argument: Argument) => unknown)[],
  argument: Argument,
  onError: (error: unknown) => void,
): Promise<boolean> {
  let areAllAwaited = true;
  async function call(handler: (argument: Argument) => unknown): Promise<void> {
    const returned = handler.call(process, argument) as PromiseLike<unknown> | undefined;
    if (typeof returned?.then === "function") await returned;
    else areAllAwaited = false;
  }
  await Promise.all(handlers.map((handler) => call(handler).catch(onError)));
  return areAllAwaited;
}

/** Waits a while for the process to have nothing left to do. Returns false if it is still busy. */
export function untilIdle(): Promise<boolean> {
  return Promise.race([once(process, "beforeExit").then(() => true), delay(UNAWAITED_MS, false, { ref: false })]);
}
