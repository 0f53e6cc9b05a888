import type { Runtime } from "../runtime.ts";

/** `mcp-app build` sets this before it imports its own output, which then passes it the app instead of serving. */
export type ValidationHook = (loading: Promise<Runtime>) => Promise<never>;

export const VALIDATION_HOOK: unique symbol = Symbol.for("create-mcp-app.validation-hook");
export const validationGlobal = globalThis as { [VALIDATION_HOOK]?: ValidationHook };
