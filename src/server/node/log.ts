import type { RuntimeEvent } from "../runtime-event.ts";

/** Writes one JSON line to stderr. */
export function logEvent(event: RuntimeEvent): void {
  const fields =
    event.type === "error"
      ? { ...event, error: event.error instanceof Error ? event.error.stack : String(event.error) }
      : event;
  process.stderr.write(`${JSON.stringify({ time: new Date().toISOString(), ...fields })}\n`);
}
