// Firefox and WebKit, as browsers for `startLibraryHost`. Playwright drives only its own builds of them.
import { vi } from "vitest";
import { freePort } from "../../support/free-port.js";
import { start } from "../../support/process.js";
import { scratchFolder } from "../../support/project.js";
import { installed } from "./installed.js";

const DEADLINE = { timeout: 60_000, interval: 100 };
const css = (value) => ({ using: "css selector", value });
const idOf = (element) => Object.values(element)[0];

/** Starts a driver and a session, and gives a function that sends the session a command. */
async function startSession(program, { env, capabilities }) {
  const port = await freePort();
  const home = scratchFolder("browser-");
  const driver = start(program, ["--host=127.0.0.1", `--port=${port}`], { env: { HOME: home, ...env } });

  async function request(method, path, body) {
    const headers = { "content-type": "application/json" };
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { method, headers, body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error}: ${value.message}`);
    return value;
  }

  await vi.waitFor(() => request("GET", "/status"), DEADLINE);
  // Whatever is not for loopback goes to a proxy that isn't there, so the browser looks up no name.
  const nowhere = `127.0.0.1:${await freePort()}`;
  const proxy = { proxyType: "manual", httpProxy: nowhere, sslProxy: nowhere, noProxy: ["127.0.0.1"] };
  const { sessionId } = await request("POST", "/session", {
    capabilities: { alwaysMatch: { proxy, ...capabilities } },
  });
  return {
    send: (command, body) => request("POST", `/session/${sessionId}/${command}`, body),
    async close() {
      await request("DELETE", `/session/${sessionId}`);
      await driver.stop();
    },
  };
}

function browserOf({ send, close }) {
  const run = (action) => send("execute/sync", { script: `return (${action})()`, args: [] });
  const find = (selector) => send("element", css(selector));
  const enterPage = () => send("frame", { id: null });
  const enter = async (selector) => send("frame", { id: await find(selector) });

  async function evaluate(action) {
    await enterPage();
    return run(action);
  }

  async function enterWidget() {
    await enterPage();
    await enter("iframe");
    await enter("iframe");
    const isShell = await run(() => document.querySelector("script#state") !== null);
    if (isShell) await enter("iframe[data-mcp-app-widget]");
  }

  async function findInWidget(selector) {
    await enterWidget();
    return find(selector);
  }

  const widget = {
    async evaluate(action) {
      await enterWidget();
      return run(action);
    },
    click: async (selector) => send(`element/${idOf(await findInWidget(selector))}/click`, {}),
    type: async (selector, text) => send(`element/${idOf(await findInWidget(selector))}/value`, { text }),
    async wheel(selector, distance) {
      const scroll = { type: "scroll", origin: await findInWidget(selector), x: 0, y: 0, deltaX: 0, deltaY: distance };
      await send("actions", { actions: [{ type: "wheel", id: "wheel", actions: [scroll] }] });
    },
    box: () =>
      evaluate(() => {
        const { top, height } = document.querySelector("iframe").getBoundingClientRect();
        return { top, height };
      }),
  };

  return {
    close,
    evaluate,
    async openWidget(url) {
      await send("url", { url });
      await vi.waitFor(enterWidget, DEADLINE);
      return widget;
    },
  };
}

export async function startFirefox() {
  const options = {
    binary: installed("Firefox", ".cache/firefox/bin/FirefoxApp/firefox"),
    args: ["-headless"],
    prefs: {
      "datareporting.policy.dataSubmissionEnabled": false,
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
      "network.dns.disabled": true,
      "network.proxy.failover_direct": false,
      "network.proxy.allow_bypass": false,
      "toolkit.telemetry.enabled": false,
    },
  };
  const geckodriver = installed("geckodriver", ".cache/firefox/bin/geckodriver");
  return browserOf(await startSession(geckodriver, { capabilities: { "moz:firefoxOptions": options } }));
}

export async function startWebKit() {
  const program = installed("WebKit", "/usr/bin/WebKitWebDriver");
  const screen = start(installed("Xvfb", "/usr/bin/Xvfb"), ["-displayfd", "1", "-nolisten", "tcp"]);
  const [, display] = await screen.waitFor(/^(\d+)\n/m);
  const env = { DISPLAY: `:${display}`, WEBKIT_DISABLE_COMPOSITING_MODE: "1", NO_AT_BRIDGE: "1" };
  const browser = browserOf(await startSession(program, { env }));
  return {
    ...browser,
    async close() {
      await browser.close();
      await screen.stop();
    },
  };
}
