// The hooks import neither runtime, or a lite widget would carry ext-apps. Each entry names its own here.
import type { HostConnection } from "../core/host-connection.ts";
import type { Widget } from "../core/widget.ts";
import type { AnyTool } from "../tools/tool-types.ts";

/** Returns the page's one widget. To give it options, call `connectWidget` before rendering. */
export type UseWidget<Link extends HostConnection> = <
  Tool extends AnyTool = AnyTool,
  Helpers extends AnyTool = never,
>() => Widget<Tool, Helpers, Link>;

export let currentWidget: UseWidget<HostConnection>;

/** Makes every hook connect through this function, and returns it as `useWidget`. */
export function bindHooks<Link extends HostConnection>(connectWidget: UseWidget<Link>): UseWidget<Link> {
  currentWidget = connectWidget;
  return connectWidget;
}
