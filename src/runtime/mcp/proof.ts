import type { Runtime } from "../runtime.ts";

/** What `mcp-app build` sets before it imports its own output, to look at the app in place of serving it. */
export interface Proof {
  /** Set to run the output as if it lay in this project. */
  projectUrl?: string;
  take(loading: Promise<Runtime>): Promise<never>;
}

export const PROOF: unique symbol = Symbol.for("create-mcp-app.proof");
export const proofHolder = globalThis as { [PROOF]?: Proof };
