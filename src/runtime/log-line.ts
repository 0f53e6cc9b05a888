import type { RuntimeEvent } from "./runtime-event.ts";
import { SetupError } from "./setup-error.ts";

function fieldsOf(event: RuntimeEvent): object {
  if (event.type === "call") return { level: "info", ...event, ms: Math.round(event.ms * 10) / 10 };
  if (event.type !== "error") return { level: event.type === "stopping" ? "info" : "warn", ...event };
  // Not the error's other properties: an HTTP client's error holds the request, with its headers.
  const { error } = event;
  const text = error instanceof Error ? (error instanceof SetupError ? error.message : error.stack) : String(error);
  return { level: "error", ...event, error: text };
}

/** An event as one line of JSON. */
export function logLine(event: RuntimeEvent): string {
  return JSON.stringify({ time: new Date().toISOString(), ...fieldsOf(event) });
}
