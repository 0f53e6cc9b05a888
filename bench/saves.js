import { setTimeout as delay } from "node:timers/promises";
import { chromium } from "playwright-core";
import { findBrowser } from "../dist/tools/find-browser.js";
import { ask, CALL, labelOf } from "./mcp.js";

const DEADLINE_MS = 15_000;
let saves = 0;

export async function launch() {
  // No name but loopback's resolves, so a preview's outside requests go nowhere.
  const args = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"];
  return chromium.launch({ executablePath: await findBrowser(), args });
}

/** Runs in every frame. A label counts once its page lists all the contacts and is the one in view. */
function watchLabel() {
  let last;
  const look = () => {
    if (window.frameElement?.inert) return;
    const page = document.querySelector("iframe[data-mcp-app-widget]")?.contentDocument ?? document;
    const label = page.querySelectorAll("li").length === 20 && page.querySelector("#label")?.textContent;
    if (label && label !== last)
      window.top.postMessage({ benchLabel: label, at: performance.timeOrigin + performance.now() }, "*");
    last = label;
  };
  new MutationObserver(look).observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ["data-mcp-app-widget"],
  });
  if (window === window.top)
    addEventListener("message", ({ data }) => data?.benchLabel && window.benchSeen(data.benchLabel, data.at));
}

/** Opens the widget in the tool's own preview. Returns a function that saves it and times the change in the DOM. */
export async function widgetSaver(browser, contender, server, options) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 1000 } });
  const waiting = new Map();
  const seen = (label) =>
    new Promise((resolve, reject) => {
      waiting.set(label, resolve);
      setTimeout(reject, DEADLINE_MS, new Error(`The widget in ${contender.root} never showed "${label}".`)).unref();
    });
  await page.exposeFunction("benchSeen", (label, at) => waiting.get(label)?.(at));
  await page.addInitScript(watchLabel);
  const open = () => Promise.all([seen("start"), contender.openWidget(page, server.origin)]);
  // The first load of a Vite project can be lost while it prepares its dependencies.
  await open().catch(open);
  async function save() {
    const label = `save ${++saves}`;
    const shown = seen(label);
    const started = performance.timeOrigin + performance.now();
    contender.saveWidget(label, options);
    return (await shown) - started;
  }
  return Object.assign(save, { close: () => page.close() });
}

/** Saves the server, and times how long a client that keeps calling takes to see it. */
export async function saveServer(contender, server, options) {
  const label = `save ${++saves}`;
  const started = performance.now();
  contender.saveServer(label, options);
  while (labelOf(await ask(server.origin, "tools/call", CALL)) !== label) {
    if (performance.now() - started > DEADLINE_MS)
      throw new Error(`The server in ${contender.root} never answered "${label}".`);
    await delay(2);
  }
  return performance.now() - started;
}

/** Five saves 100 ms apart with no call between them. Times the last, as `saveServer` does. */
export async function saveServerInBurst(contender, server, options) {
  for (let n = 1; n < 5; n++) {
    contender.saveServer(`save ${++saves}`, options);
    await delay(100);
  }
  return saveServer(contender, server, options);
}

/** Times `count` saves that start `gapMs` apart, or as soon after as the one before has shown. */
export async function series(save, count, gapMs) {
  const times = [];
  if (count) await delay(gapMs);
  for (let n = 0; n < count; n++) times.push((await Promise.all([save(), delay(gapMs)]))[0]);
  return times;
}
