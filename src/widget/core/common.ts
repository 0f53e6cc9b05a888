// What create-mcp-app/widget and create-mcp-app/lite both export.
export { type Action, type ActionOptions, type ActionRecord, type ActionState, createAction } from "./action.ts";
export { type FieldErrors, showFieldErrors } from "./field-errors.ts";
export { keepFocus } from "./focus.ts";
export { ToolError } from "./result.ts";
export type { WidgetState } from "./state.ts";
export type { TellOptions, Told } from "./tell-model.ts";
export type { AnyTool, ToolArguments, ToolInput, ToolName, ToolNamed, ToolOutput } from "./tool-types.ts";
