export type { AppDefinition, AppFactory, WidgetOptions } from "./app-definition.ts";
export type { AuthSettings, Identity, VerifiedCaller } from "./auth/settings.ts";
export { defineApp } from "./define-app.ts";
export { type AnyTool, type AppContext, defineTool, type ToolDefinition, type ToolResult } from "./define-tool.ts";
export { claudeDomain } from "./helpers/claude-domain.ts";
export { type Fit, type FitOptions, fitRows } from "./helpers/fit-rows.ts";
export { type ImageOptions, imageDataUrl } from "./helpers/image-data-url.ts";
export type { HttpSettings, Limits, RateLimit } from "./http/settings.ts";
export { widgetHtml } from "./widget-source.ts";
