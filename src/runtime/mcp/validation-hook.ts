import type { Runtime } from "../runtime.ts";

/** What `mcp-app build` sets before it imports its own output, to be handed the app in place of having it served. */
export type ValidationHook = (loading: Promise<Runtime>) => Promise<never>;

export const VALIDATION_HOOK: unique symbol = Symbol.for("create-mcp-app.validation-hook");
export const validationGlobal = globalThis as { [VALIDATION_HOOK]?: ValidationHook };
