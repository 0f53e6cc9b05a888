import { inspect } from "node:util";
import { SetupError } from "../../../runtime/setup-error.ts";
import type { FromWorker } from "./messages.ts";

// Taken now and hidden, as libraries take `process.send` for a sign of a process manager.
const sendToParent = process.send?.bind(process);
process.send = undefined;

export function send(message: FromWorker): void {
  if (process.connected) sendToParent?.(message, () => {});
}

export function describeError(error: unknown): string {
  return error instanceof SetupError ? error.message : inspect(error, { depth: 1 });
}
