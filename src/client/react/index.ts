export { useHostContext, useViewState, useWidget, useWidgetState } from "./state-hooks.ts";
export { useAction } from "./use-action.ts";
export { type ToolCall, useCallTool } from "./use-call-tool.ts";
