// Where defineApp and each defineTool were called, so that dev can say where a finding about them is.
import type { AppDefinition } from "./app-definition.ts";

/** A global symbol, as the app and the runtime may each have their own copy of this module. */
const CALL_SITE = Symbol.for("create-mcp-app.call-site");

/** Stack traces. A tool that was made without defineTool has none. */
export interface CallSites {
  app?: string;
  tools: Record<string, string | undefined>;
}

/** V8 formats a stack only when it is read, which a deployed server never does. */
export function recordCallSite(definition: object): void {
  Reflect.defineProperty(Object(definition), CALL_SITE, { value: new Error() });
}

const stackOf = (definition: object): string | undefined => Reflect.get(definition, CALL_SITE)?.stack;

export function callSitesOf(app: AppDefinition | undefined): CallSites {
  const tools = (app?.tools ?? []).map((tool) => [tool.name, stackOf(tool)]);
  return { app: app && stackOf(app), tools: Object.fromEntries(tools) };
}
