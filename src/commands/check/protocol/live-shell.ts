import { BUNDLE_MARK, STYLE_MARK } from "../../../protocol/dev-marks.ts";
import type { ShellState } from "../../../protocol/live-protocol.ts";

const STATE = /<script type="application\/json" id="state">(\{[^<]*"agent":[^<]*)<\/script>/;

/** `mcp-app dev` serves a shell with the widget inside. Returns the widget's own document, or throws its compile error. */
export function unwrapShell(html: string): { html: string; isLive: boolean } {
  const { widget, error } = stateOf(html);
  if (typeof widget?.page !== "string")
    return { html, isLive: html.includes(BUNDLE_MARK) || html.includes(STYLE_MARK) };
  if (error) throw new Error(`it doesn't compile.\n${error}`);
  const scripts = widget.libraries.map(({ code }) => `<script>${code}</script>`);
  return { html: widget.page + scripts.join(""), isLive: true };
}

function stateOf(html: string): Partial<ShellState> {
  try {
    return JSON.parse(STATE.exec(html)?.[1] ?? "{}");
  } catch {
    return {};
  }
}
