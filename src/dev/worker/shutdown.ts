import { setTimeout as delay, setImmediate as nextTurn } from "node:timers/promises";

/** For work that a handler started and didn't return. It looks no different from a timer that is never cleared. */
const GRACE_SECONDS = 2;

/** Calls an event's listeners as `emit` would, and waits for the promises that they return. */
async function runListeners(event: string, argument: unknown, onError: (error: unknown) => void): Promise<void> {
  const listeners = (process as NodeJS.EventEmitter).rawListeners(event);
  await Promise.all(
    listeners.map(async (listener) => listener.call(process, argument)).map((run) => run.catch(onError)),
  );
}

/** Runs the user's shutdown. The process ends by itself if that leaves it nothing to do. Otherwise this resolves. */
export async function shutDown(onError: (error: unknown) => void): Promise<void> {
  // A call that was just cancelled has yet to hear of it.
  await nextTurn();
  await nextTurn();
  // Code that listens only for Ctrl+C has its shutdown there. No real signal is sent, as Windows has none.
  const signal = ["SIGTERM", "SIGINT"].find((name) => process.listenerCount(name) > 0);
  if (signal) {
    process.channel?.unref();
    await runListeners(signal, signal, onError);
    await delay(GRACE_SECONDS * 1000, undefined, { ref: false });
    process.channel?.ref();
    const fix = "Have the handler return a promise for all its work, and close its timers and ports.";
    process.stderr.write(`The server was ended ${GRACE_SECONDS} s after its ${signal} handler returned. ${fix}\n`);
  }
  await runListeners("beforeExit", 0, onError);
}
