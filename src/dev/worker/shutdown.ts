import { setImmediate as nextTurn } from "node:timers/promises";
import { deadline } from "../../protocol/deadline.ts";
import type { RunningWork } from "../../runtime/running-work.ts";
import { within } from "../../runtime/targets/node/drain.ts";
import { callHandlers, UNAWAITED_MS, untilIdle } from "../../runtime/targets/node/shutdown-handlers.ts";
import { exit } from "./send.ts";

type Handler = (argument: unknown) => unknown;

/** For calls that still run though their client has gone. It leaves the handlers most of the time for a shutdown. */
const ABANDONED_CALLS_MS = deadline("abandonedCalls", 3000);
const SHUTDOWN_EVENTS = ["SIGTERM", "SIGINT", "SIGHUP", "beforeExit", "exit"];

function handlersOf(event: string): Handler[] {
  return (process as NodeJS.EventEmitter).rawListeners(event) as Handler[];
}

/**
 * Until the returned function is called, the process ends without running any shutdown handler. An app that has not
 * finished loading may have registered one that saves its data, and not yet have read that data.
 */
export function blockShutdownHandlers(): () => void {
  const emit = process.emit.bind(process) as (event: string, ...args: unknown[]) => boolean;
  let isBlocked = true;
  // A listener of our own for SIGINT would turn off --trace-sigint.
  process.emit = ((event: string, ...args: unknown[]) => {
    if (isBlocked && SHUTDOWN_EVENTS.includes(event)) process.kill(process.pid, "SIGKILL");
    return emit(event, ...args);
  }) as typeof process.emit;
  return () => (isBlocked = false);
}

/** Runs the app's shutdown handlers, and ends the process. */
export async function shutDown(running: RunningWork, onError: (error: unknown) => void): Promise<void> {
  // Lets a call that was just cancelled see its abort signal.
  await nextTurn();
  await nextTurn();
  await within(ABANDONED_CALLS_MS, running.idle());
  // Code that listens only for Ctrl+C has its shutdown there. No real signal is sent, as Windows has none.
  const signal = ["SIGTERM", "SIGINT"].find((name) => process.listenerCount(name) > 0);
  if (signal) {
    process.channel?.unref();
    await callHandlers(handlersOf(signal), signal, onError);
    // An idle process ends by itself.
    if (await untilIdle()) return;
    process.channel?.ref();
    const fix = "Have the handler return a promise for all its work, and close its timers and ports.";
    process.stderr.write(
      `The server was ended ${UNAWAITED_MS / 1000} s after its ${signal} handler returned. ${fix}\n`,
    );
  }
  await callHandlers(handlersOf("beforeExit"), 0, onError);
  exit(0);
}
