export type { AppDefinition, AppFactory, WidgetOptions } from "./app-definition.ts";
export { defineApp } from "./define-app.ts";
export { type AnyTool, type AppContext, defineTool, type ToolDefinition, type ToolResult } from "./define-tool.ts";
export { widgetHtml } from "./widget-source.ts";
