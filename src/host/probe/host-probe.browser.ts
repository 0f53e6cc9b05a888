// The first script of each widget that our host shows.

import type { ProbeMessage, ProbeReport } from "../browser/sandbox/sandbox-messages.ts";
import { blockStorage } from "./block-storage.ts";
import { emulateTouch } from "./emulate-touch.ts";
import { provideOpenAi } from "./provide-openai.ts";
import { watchPage } from "./watch-page.ts";

const proxy = parent;

function report(mcpAppReport: ProbeReport): void {
  proxy.postMessage({ mcpAppReport } satisfies ProbeMessage, "/");
}

window.__mcpAppReport = report;
watchPage(report);
window.__mcpAppEmulateTouch = (view) => emulateTouch(view, proxy.document.documentElement);
window.__mcpAppEmulateTouch(window);
if (new URLSearchParams(proxy.location.search).has("no-storage")) window.__mcpAppBlockStorage = blockStorage;
window.__mcpAppBlockStorage?.(window);
const init = frameElement?.getAttribute("data-openai");
if (init) provideOpenAi(JSON.parse(init));
addEventListener("load", () => report({ kind: "loaded" }));
document.currentScript?.remove();
