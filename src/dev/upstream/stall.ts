import { dirname } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { DevServerBundle } from "../../compiler/dev-server-bundle.ts";
import { sourcePosition } from "./stacks.ts";
import type { WorkerProcess } from "./worker-process.ts";

export const STALL_SECONDS = 10;
const TRACE_DEADLINE_MS = 1000;
/** At a breakpoint, a worker looks just like one in an endless loop. */
const isDebugged = /--inspect/.test(process.env.NODE_OPTIONS ?? "") || "VSCODE_INSPECTOR_OPTIONS" in process.env;

/** Calls back once if the worker's event loop stops turning. It counts ticks, so a laptop's sleep is no stall. */
export function watchForStall(worker: WorkerProcess, onStall: () => void): void {
  if (isDebugged) return;
  let missed = 0;
  const timer = setInterval(() => {
    if (missed === 0) void worker.ping().then(() => (missed = 0));
    if (missed++ < STALL_SECONDS) return;
    clearInterval(timer);
    onStall();
  }, 1000).unref();
  void worker.exited.then(() => clearInterval(timer));
}

/** Ends a worker, and gives the places in the user's code where it was stuck, if it was. */
export async function interruptBlocked(worker: WorkerProcess, bundle: DevServerBundle, root: string): Promise<string> {
  let trace = "";
  worker.removeAllListeners("stderr").on("stderr", (text) => (trace += text));
  worker.interrupt();
  await Promise.race([worker.exited, delay(TRACE_DEADLINE_MS)]);
  worker.kill();
  const frames = [...trace.matchAll(/server-\w+\.mjs:(\d+):(\d+)/g)];
  const places = frames.flatMap(
    ([, line, column]) =>
      sourcePosition(bundle.sourceMap, Number(line), Number(column), root, dirname(bundle.file)) ?? [],
  );
  return places.map((place) => `    at ${place}`).join("\n");
}
