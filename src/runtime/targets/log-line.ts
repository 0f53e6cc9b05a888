import type { RuntimeEvent } from "../runtime-event.ts";
import { SetupError } from "../setup-error.ts";
import { missingFileHint } from "./missing-file.ts";

/** Not the error's other properties: an HTTP client's error holds the request, with its headers. */
function textOf(error: unknown): string | undefined {
  if (error instanceof SetupError) return error.message;
  return error instanceof Error ? error.stack + missingFileHint(error) : String(error);
}

function fieldsOf(event: RuntimeEvent): object {
  if ("ms" in event) return { level: "info", ...event, ms: Math.round(event.ms * 10) / 10 };
  if (event.type === "error") return { level: "error", ...event, error: textOf(event.error) };
  return { level: event.type === "stopping" ? "info" : "warn", ...event };
}

/** An event as one line of JSON. */
export function logLine(event: RuntimeEvent): string {
  return JSON.stringify({ time: new Date().toISOString(), ...fieldsOf(event) });
}
