export { useHostContext, useViewState, useWidget, useWidgetState } from "./state-hooks.ts";
export { type ToolCall, useCallTool } from "./use-call-tool.ts";
