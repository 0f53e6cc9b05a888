import type { Server } from "node:http";
import { Server as NetServer } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { RunningWork } from "../../running-work.ts";

/** A proxy may be about to send on a connection that is idle now, and doesn't repeat a POST that meets a closed one. */
const IDLE_GRACE_MS = 1000;
const MAX_TURNS = 100;

/** Closing the port resets the connections that the system has accepted for us, so those are taken first. */
async function takeWaitingConnections(server: Server): Promise<void> {
  let hasNew = true;
  server.on("connection", () => (hasNew = true));
  await nextTurn();
  for (let turn = 0; hasNew && turn < MAX_TURNS; turn++) {
    hasNew = false;
    await nextTurn();
  }
}

/** Waits for `work`, but no longer than `ms`, and leaves no timer behind. */
export async function within(ms: number, work: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await Promise.race([work, new Promise((resolve) => (timer = setTimeout(resolve, ms)))]);
  clearTimeout(timer);
}

/** Stops listening, and resolves when every request has finished, even if its client has gone, or at the deadline. */
export async function drain(server: Server, running: RunningWork, deadlineMs: number): Promise<void> {
  await takeWaitingConnections(server);
  // HTTP's own close() would drop the idle connections at once.
  const closed = new Promise((resolve) => NetServer.prototype.close.call(server, resolve));
  setInterval(() => server.closeIdleConnections(), IDLE_GRACE_MS).unref();
  await within(
    deadlineMs + IDLE_GRACE_MS,
    closed.then(() => running.idle()),
  );
  server.closeAllConnections();
}
