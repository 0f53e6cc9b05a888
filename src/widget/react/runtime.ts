// The hooks import neither runtime, or a lite widget would carry ext-apps. Each entry names its own here.
import type { AppLink } from "../core/app-link.ts";
import type { AnyTool } from "../core/tool-types.ts";
import type { Widget } from "../core/widget.ts";

let connect: () => unknown;

export function connectHooksWith(connectWidget: () => Widget<AnyTool, never, AppLink>): void {
  connect = connectWidget;
}

export function currentWidget<Tool extends AnyTool = AnyTool>(): Widget<Tool, never, AppLink> {
  return connect() as Widget<Tool, never, AppLink>;
}
