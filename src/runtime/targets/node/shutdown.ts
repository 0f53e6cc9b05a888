import { deadline } from "../../../protocol/deadline.ts";
import type { Report } from "../../runtime-event.ts";
import { callHandlers, untilIdle } from "./shutdown-handlers.ts";

const SIGNALS = ["SIGTERM", "SIGINT"] as const;
type Signal = (typeof SIGNALS)[number];

const HANDLER_MS = deadline("shutdownHandler", 10_000);

export interface Service {
  /** Stops taking requests, and resolves when those in flight have finished or run out of time. */
  drain(): Promise<void>;
  /** A signal that comes while it is stopping. */
  onRepeatedSignal?(): void;
}

/** Calls `receive` in place of the process's listeners, which stay registered so that the app can still remove its own. */
function interceptSignals(receive: (signal: Signal) => void): void {
  const emit = process.emit.bind(process) as (event: string, ...args: unknown[]) => boolean;
  process.emit = ((event: Signal, ...args: unknown[]) => {
    if (!SIGNALS.includes(event)) return emit(event, ...args);
    receive(event);
    return true;
  }) as typeof process.emit;
  for (const signal of SIGNALS) {
    // Node takes hold of `emit` when a signal gets its first listener.
    const listeners = process.rawListeners(signal) as NodeJS.SignalsListener[];
    process.removeAllListeners(signal);
    for (const listener of [...listeners, receive as NodeJS.SignalsListener]) process.on(signal, listener);
  }
}

/** Runs the app's handlers, and tells whether all of them finished well. */
async function runHandlers(handlers: NodeJS.SignalsListener[], signal: Signal, report: Report): Promise<boolean> {
  let isClean = true;
  function fail(error: unknown): void {
    isClean = false;
    report({ type: "error", error });
  }

  async function run(): Promise<void> {
    if (!(await callHandlers(handlers, signal, fail))) await untilIdle();
  }

  await new Promise<void>((resolve) => {
    const timer = setTimeout(() => {
      fail(`The app's ${signal} handler took more than ${HANDLER_MS / 1000} s, and was given up.`);
      resolve();
    }, HANDLER_MS);
    // It must not hide that the process has nothing left to do, until it has seen that once.
    timer.unref();
    process.once("beforeExit", () => timer.ref());
    void run().then(resolve);
  });
  return isClean;
}

/**
 * Ends the process in order: first the calls in flight, and then the app's own signal handlers, which close what those
 * calls use. Returns the function that starts this for a cause other than a signal.
 */
export function manageShutdown(service: Service, report: Report): (cause: string) => void {
  let isStopping = false;

  const handlersOf = (signal: Signal): NodeJS.SignalsListener[] =>
    process.rawListeners(signal).filter((listener) => listener !== onSignal) as NodeJS.SignalsListener[];

  async function stop(cause: string, exitCode: number): Promise<void> {
    if (isStopping) return;
    isStopping = true;
    report({ type: "stopping", cause });
    await service.drain();
    const signal = cause === "SIGINT" && handlersOf(cause).length > 0 ? cause : "SIGTERM";
    const isClean = await runHandlers(handlersOf(signal), signal, report);
    process.exit(isClean ? exitCode : 1);
  }

  function onSignal(signal: Signal): void {
    if (isStopping) service.onRepeatedSignal?.();
    else void stop(signal, 0);
  }

  interceptSignals(onSignal);
  // The process may be in any state after this, so it finishes its calls and leaves the rest to a fresh one.
  process.on("uncaughtException", (error) => {
    report({ type: "error", error });
    void stop("an uncaught exception", 1);
  });
  return (cause) => void stop(cause, 0);
}
