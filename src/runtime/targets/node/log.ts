import type { RuntimeEvent } from "../../runtime-event.ts";
import { logLine } from "../log-line.ts";

/** Writing to stderr blocks, so the lines of a busy server go out together. */
const FLUSH_MS = 20;
let pending = "";

function flush(): void {
  if (pending) process.stderr.write(pending);
  pending = "";
}

process.on("exit", flush);
// A log collector that has gone must not take the server with it.
process.stderr.on("error", () => {});

export function logEvent(event: RuntimeEvent): void {
  if (!pending) setTimeout(flush, FLUSH_MS).unref();
  pending += `${logLine(event)}\n`;
  if (event.type === "error") flush();
}
