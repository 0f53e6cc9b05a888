import { type AnyTool, connectWidget, type Widget } from "../core/index.ts";
import { connectHooksWith } from "./runtime.ts";

export * from "./common.ts";

connectHooksWith(connectWidget);

/** The page's one widget. To give it options, call `connectWidget` before rendering. */
export function useWidget<Tool extends AnyTool = AnyTool, Helpers extends AnyTool = never>(): Widget<Tool, Helpers> {
  return connectWidget<Tool, Helpers>();
}
