/** What `defineTool` returns, as far as a widget cares. */
export interface AnyTool {
  name: string;
  inputSchema?: unknown;
  outputSchema?: unknown;
}

/** One side of a Standard Schema. A tool without that schema has the type `Otherwise`. */
type Infer<Schema, Side extends "input" | "output", Otherwise> = [NonNullable<Schema>] extends [never]
  ? Otherwise
  : NonNullable<Schema> extends { "~standard": { types?: infer Types } }
    ? NonNullable<Types>[Side & keyof NonNullable<Types>]
    : Otherwise;

export type ToolName<Tool extends AnyTool> = Tool["name"];

/** The arguments as the caller sends them, before the server fills in defaults. */
export type ToolInput<Tool extends AnyTool> = Infer<Tool["inputSchema"], "input", Record<string, unknown>>;

/** The result's `structuredContent`. */
export type ToolOutput<Tool extends AnyTool> = Infer<Tool["outputSchema"], "output", Record<string, unknown>>;

/** The member of a union of tools that has this name. */
export type ToolNamed<Tools extends AnyTool, Name> = Tools extends AnyTool
  ? Name extends Tools["name"]
    ? Tools
    : never
  : never;

/** A parameter list in which the arguments may be left out when the tool requires none. */
export type ToolArguments<Tool extends AnyTool, Rest extends unknown[] = []> =
  Record<never, never> extends ToolInput<Tool>
    ? [args?: ToolInput<Tool>, ...rest: Partial<Rest>]
    : [args: ToolInput<Tool>, ...rest: Partial<Rest>];
