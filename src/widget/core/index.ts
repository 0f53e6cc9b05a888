export * from "./common.ts";
export { connectWidget } from "./connect.ts";
export type { Widget, WidgetOptions } from "./widget.ts";
