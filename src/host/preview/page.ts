import { defaultTreeAdapter, parse, serialize } from "parse5";
import { scriptSafeJson } from "../../protocol/dev-marks.ts";
import { PREVIEW_API, type PreviewState, STATE_ELEMENT_ID } from "./preview-state.ts";

/** Puts the host's script ahead of all else in a document but its doctype. */
export function injectHost(html: string, state: PreviewState): string {
  const doctype = parse(html.slice(0, 4096), { sourceCodeLocationInfo: true }).childNodes.find(
    (node) => node.nodeName === "#documentType",
  );
  const position = doctype?.sourceCodeLocation?.endOffset ?? 0;
  const host = `<script type="application/json" id="${STATE_ELEMENT_ID}">${scriptSafeJson(state)}</script><script src="${PREVIEW_API}/preview.js"></script>`;
  // Hosts show a widget in standards mode, with a doctype or without.
  return `${doctype ? html.slice(0, position) : "<!doctype html>"}${host}${html.slice(position)}`;
}

export function messagePage(message: string): string {
  const fragment = defaultTreeAdapter.createDocumentFragment();
  defaultTreeAdapter.insertText(fragment, message);
  const style = "margin:24px;font:13px/1.5 ui-monospace,monospace;white-space:pre-wrap";
  return `<!doctype html><html lang="en"><meta name="color-scheme" content="light dark"><title>Widget preview</title><pre role="alert" style="${style}">${serialize(fragment)}</pre>`;
}
