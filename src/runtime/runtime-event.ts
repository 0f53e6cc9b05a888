import type { Finding } from "../rules/finding.ts";

/** What the runtime tells its surroundings. No event holds a token or a call's arguments. */
export type RuntimeEvent =
  | { type: "call"; tool: string; ms: number; failed: boolean }
  | { type: "finding"; finding: Finding }
  | { type: "refusal"; status: number; reason: string }
  | { type: "stopping"; cause: string }
  | { type: "error"; error: unknown; tool?: string };

export type Report = (event: RuntimeEvent) => void;
