import type { Message } from "../../../widget/host-link.ts";

const HOST_WRITES = /^(ui\/(message|open-link|download-file)|sampling\/createMessage)$/;

/** A request that may change something outside the widget. */
export interface Write {
  /** What it does, whatever its arguments, such as "tools/call save". */
  name: string;
  /** Its arguments, to show. */
  detail: string;
  /** Equal only for identical requests. Missing if that can't be known, or an answer can't be replayed. */
  key?: string;
  tool?: string;
  url?: string;
  /** A beacon's sender awaits no answer. */
  isBeacon?: boolean;
}

/** The guard calls one of these for each write. */
export interface WriteActions {
  /** Resolves with the answer as JSON if it was a success, and otherwise with undefined. Never rejects. */
  send(): Promise<unknown>;
  replay(answer: unknown): void;
  skip(): void;
}

export type GuardWrite = (write: Write, actions: WriteActions) => void;

export const SKIPPED = "This request was skipped after a reload in mcp-app dev.";

export function writeIn({ method = "", params }: Message): Write | undefined {
  const key = JSON.stringify([method, { ...params, _meta: undefined }]);
  if (method === "tools/call") {
    const tool = String(params?.name);
    return { name: `${method} ${tool}`, detail: JSON.stringify(params?.arguments ?? {}), key, tool };
  }
  return HOST_WRITES.test(method) ? { name: method, detail: JSON.stringify(params ?? {}), key } : undefined;
}

/** Puts a function that returns a promise under the guard. `record` returns what to replay, if the value is a success. */
export function guardCall<Value>(
  guard: GuardWrite,
  write: Write,
  call: { send(): Promise<Value>; record(value: Value): unknown; replay(answer: unknown): Value },
): Promise<Value> {
  return new Promise((resolve, reject) =>
    guard(write, {
      send() {
        const sent = (async () => call.send())();
        // First, so that a response is cloned before the widget reads it.
        const recorded = sent.then(call.record).catch(() => undefined);
        sent.then(resolve, reject);
        return recorded;
      },
      replay: (answer) => resolve(call.replay(answer)),
      skip: () => reject(new DOMException(SKIPPED, "AbortError")),
    }),
  );
}
