import type { Runtime } from "../runtime.ts";

/** What `mcp-app build` sets before it imports its own output, to be handed the app in place of having it served. */
export type Proof = (loading: Promise<Runtime>) => Promise<never>;

export const PROOF: unique symbol = Symbol.for("create-mcp-app.proof");
export const proofHolder = globalThis as { [PROOF]?: Proof };
