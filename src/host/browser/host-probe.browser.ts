// The first script of each widget that our host shows.
import { watchPage } from "../probe/watch-page.ts";
import type { ProbeMessage, ProbeReport } from "./sandbox-messages.ts";

const proxy = parent;

function report(mcpAppReport: ProbeReport): void {
  proxy.postMessage({ mcpAppReport } satisfies ProbeMessage, "/");
}

window.__mcpAppReport = report;
watchPage(report);
addEventListener("load", () => report({ kind: "loaded" }));
addEventListener(
  "error",
  ({ target }) => {
    const url = target instanceof Element && (target.getAttribute("src") ?? target.getAttribute("href"));
    if (url && URL.parse(url, document.baseURI)?.origin === origin) report({ kind: "relative-url", url });
  },
  { capture: true },
);
document.currentScript?.remove();
