import { inspect } from "node:util";
import type { RuntimeEvent } from "../../runtime/runtime-event.ts";
import { SetupError } from "../../runtime/setup-error.ts";
import type { FromWorker, ToWorker } from "./messages.ts";

// Taken now and hidden, as libraries take `process.send` for a sign of a process manager.
const sendToParent = process.send?.bind(process);
process.send = undefined;

export function send(message: FromWorker): void {
  if (process.connected) sendToParent?.(message, () => {});
}

export function describeError(error: unknown): string {
  return error instanceof SetupError ? error.message : inspect(error, { depth: 1 });
}

export function report(event: RuntimeEvent): void {
  // The proxy prints calls, for any server.
  if (event.type === "call") return;
  send({ type: "event", event: event.type === "error" ? { ...event, error: describeError(event.error) } : event });
}

/** The real `process.exit`, which is not reported as a call by the user's code. */
export const exit: typeof process.exit = process.exit.bind(process);

/** Handles the parent's messages, reports uncaught errors to it, and exits when it does. */
export function listenToParent(receive: (message: ToWorker) => unknown): void {
  process.exit = (code) => {
    send({ type: "exiting", stack: describeError(new Error(`process.exit(${code ?? ""}) was called`)) });
    return exit(code);
  };
  process.on("uncaughtException", (error) => report({ type: "error", error }));
  process.on("unhandledRejection", (error) => report({ type: "error", error }));
  process.on("disconnect", () => exit(0));
  process.on("message", receive);
}
