import { LIBRARY_MARK, scriptSafeCode, scriptSafeJson } from "../../protocol/dev-marks.ts";
import type { Library, ShellState, WidgetVersion } from "../../protocol/live-protocol.ts";
import { shortHash } from "../../support/hash.ts";
import { browserAsset } from "../../support/package.ts";

const LIBRARY_START = `<script ${LIBRARY_MARK}="`;

/** Splits a page from its libraries. It parses the HTML, since the user's code may have changed it. */
export function toWidgetVersion(html: string, cached: string[] = []): WidgetVersion {
  const libraries: Library[] = [];
  let page = "";
  let position = 0;
  for (let start = html.indexOf(LIBRARY_START); start >= 0; start = html.indexOf(LIBRARY_START, position)) {
    const codeStart = html.indexOf('">', start) + 2;
    const end = html.indexOf("</script>", codeStart);
    if (end < 0) break;
    const hash = html.slice(start + LIBRARY_START.length, codeStart - 2);
    libraries.push(cached.includes(hash) ? { hash } : { hash, code: html.slice(codeStart, end) });
    page += html.slice(position, start);
    position = end + "</script>".length;
  }
  page += html.slice(position);
  return { version: shortHash(page + libraries.map(({ hash }) => hash)), page, libraries };
}

export function shellDocument(state: Omit<ShellState, "agent">): string {
  const json = scriptSafeJson({ ...state, agent: scriptSafeCode(browserAsset("live-agent.js")) });
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<style id="shell-style">${browserAsset("live-shell.css")}</style></head>
<body><div id="stage"></div><script type="application/json" id="state">${json}</script>
<script>${scriptSafeCode(browserAsset("live-shell.js"))}</script></body></html>`;
}
