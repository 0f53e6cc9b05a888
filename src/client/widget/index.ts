export { connectWidget, type Widget, type WidgetOptions } from "./connect.ts";
export { ToolError } from "./result.ts";
export type { WidgetState } from "./state.ts";
export type { AnyTool, ToolArguments, ToolInput, ToolName, ToolNamed, ToolOutput } from "./tool-types.ts";
