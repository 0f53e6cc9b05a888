import { RESOURCE_UI_KEYS } from "../rules/resource-rules.ts";

const keys = (text: string): string[] => text.split(" ");

export const APP_KEYS = keys(
  "name version title description icons websiteUrl instructions tools widgets listWidgets serverOptions setup auth limits http",
);
export const TOOL_KEYS = keys(
  "name title description inputSchema outputSchema annotations icons widget visibility entrypoints mirror roles scopes _meta handler",
);
export const WIDGET_KEYS = [...RESOURCE_UI_KEYS, ...keys("title description html roles scopes _meta")];
export const ANNOTATION_KEYS = keys("title readOnlyHint destructiveHint idempotentHint openWorldHint");
