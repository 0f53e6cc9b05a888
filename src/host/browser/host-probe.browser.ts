// The first script of each widget that our host shows.
import { emulateTouch } from "../probe/emulate-touch.ts";
import { provideOpenAi } from "../probe/provide-openai.ts";
import { watchPage } from "../probe/watch-page.ts";
import type { ProbeMessage, ProbeReport } from "./sandbox-messages.ts";

const proxy = parent;

function report(mcpAppReport: ProbeReport): void {
  proxy.postMessage({ mcpAppReport } satisfies ProbeMessage, "/");
}

window.__mcpAppReport = report;
watchPage(report);
window.__mcpAppEmulateTouch = (view) => emulateTouch(view, proxy.document.documentElement);
window.__mcpAppEmulateTouch(window);
const opening = frameElement?.getAttribute("data-openai");
if (opening) provideOpenAi(JSON.parse(opening));
addEventListener("load", () => report({ kind: "loaded" }));
document.currentScript?.remove();
