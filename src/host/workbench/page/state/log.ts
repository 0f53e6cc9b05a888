import { signal } from "@preact/signals";
import type { TrafficEntry } from "../../../browser/traffic.ts";

export interface ConsoleLine {
  id: number;
  tool: string;
  level: string;
  text: string;
}

const MAX_ENTRIES = 500;

export const traffic = signal<TrafficEntry[]>([]);
export const consoleLines = signal<ConsoleLine[]>([]);
/** Polls for live reload would drown the rest, so they are recorded only on request. */
export const recordsLiveTraffic = signal(false);

let lastLine = 0;

export function logTraffic(entry: TrafficEntry): void {
  if (entry.live && !recordsLiveTraffic.peek()) return;
  const entries = traffic.peek();
  const index = entries.findLastIndex(({ id }) => id === entry.id);
  traffic.value = index < 0 ? [...entries.slice(1 - MAX_ENTRIES), entry] : entries.with(index, entry);
}

export function logConsole(line: Omit<ConsoleLine, "id">): void {
  consoleLines.value = [...consoleLines.peek().slice(1 - MAX_ENTRIES), { ...line, id: ++lastLine }];
}
