// The hooks import neither runtime, or a lite widget would carry ext-apps. Each entry names its own here.
import type { AppLink } from "../core/host-connection.ts";
import type { Widget } from "../core/widget.ts";
import type { AnyTool } from "../tools/tool-types.ts";

let connect: () => unknown;

export function connectHooksWith(connectWidget: () => Widget<AnyTool, never, AppLink>): void {
  connect = connectWidget;
}

export function currentWidget<Tool extends AnyTool = AnyTool>(): Widget<Tool, never, AppLink> {
  return connect() as Widget<Tool, never, AppLink>;
}
