import { defaultTreeAdapter, parse, serialize } from "parse5";
import { scriptSafeCode, scriptSafeJson } from "../../rules/dev-marks.ts";
import { browserAsset } from "../../support/package.ts";
import type { PreviewState } from "./preview-state.ts";

/** Puts the host shim ahead of all else in a document but its doctype. */
export function withShim(html: string, state: PreviewState): string {
  const doctype = parse(html.slice(0, 4096), { sourceCodeLocationInfo: true }).childNodes.find(
    (node) => node.nodeName === "#documentType",
  );
  const position = doctype?.sourceCodeLocation?.endOffset ?? 0;
  const shim = `<script type="application/json" id="mcp-app-preview">${scriptSafeJson(state)}</script><script>${scriptSafeCode(browserAsset("preview-shim.js"))}</script>`;
  // Hosts show a widget in standards mode, with a doctype or without.
  return `${doctype ? html.slice(0, position) : "<!doctype html>"}${shim}${html.slice(position)}`;
}

export function messagePage(message: string): string {
  const fragment = defaultTreeAdapter.createDocumentFragment();
  defaultTreeAdapter.insertText(fragment, message);
  const style = "margin:24px;font:13px/1.5 ui-monospace,monospace;white-space:pre-wrap";
  return `<!doctype html><html lang="en"><meta name="color-scheme" content="light dark"><title>Widget preview</title><pre role="alert" style="${style}">${serialize(fragment)}</pre>`;
}
