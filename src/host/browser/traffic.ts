/** One request with its reply, or one notification. It is logged when sent and again when answered. */
export interface TrafficEntry {
  id: number;
  from: "widget" | "host" | "server";
  to: "widget" | "host" | "server";
  method: string;
  params?: unknown;
  /** Milliseconds since the epoch. */
  at: number;
  pending: boolean;
  /** Whether this is the dev shell's polling. */
  live: boolean;
  milliseconds?: number;
  result?: unknown;
  error?: { code?: number; message: string; data?: unknown };
}

export type TrafficListener = (entry: TrafficEntry) => void;
export type Reply = Pick<TrafficEntry, "result" | "error">;

let lastId = 0;

/** Logs a message, and returns the function that logs its reply. */
export function trace(
  listener: TrafficListener | undefined,
  message: Omit<TrafficEntry, "id" | "at">,
): (reply: Reply) => void {
  const entry = { ...message, id: ++lastId, at: Date.now() };
  const started = performance.now();
  listener?.(entry);
  return ({ result, error }) =>
    listener?.({ ...entry, result, error, pending: false, milliseconds: performance.now() - started });
}
