// The official MCP Inspector's web client.
import { randomUUID } from "node:crypto";
import { freePort } from "../../support/free-port.js";
import { start } from "../../support/process.js";
import { scratchFolder } from "../../support/project.js";
import { driveWidget, frameInSandbox, openChromium } from "./chromium.js";
import { installed } from "./installed.js";

const LAUNCHER = "test/outside/node_modules/@modelcontextprotocol/inspector/clients/launcher/build/index.js";

export async function startInspector() {
  const node = installed("Node 24, for the Inspector,", ".cache/node/bin/node");
  const home = scratchFolder("inspector-");
  const token = randomUUID();
  const [clientPort, sandboxPort, appPort] = await Promise.all([freePort(), freePort(), freePort()]);
  const env = {
    HOME: home,
    HOST: "127.0.0.1",
    CLIENT_PORT: clientPort,
    MCP_SANDBOX_PORT: sandboxPort,
    MCP_APP_ORIGIN_PORT: appPort,
    MCP_AUTO_OPEN_ENABLED: "false",
    MCP_INSPECTOR_SECRET_STORE: "memory",
    MCP_INSPECTOR_API_TOKEN: token,
  };
  const inspector = start(node, [installed("The Inspector", LAUNCHER), "--web"], { cwd: home, env });
  const [origin] = await inspector.waitFor(new RegExp(`http://[\\w.]+:${clientPort}`));
  const browser = await openChromium({ viewport: { width: 1400, height: 1100 } });
  const { page } = browser;
  let serverUrl;

  return {
    page,
    connect(url) {
      serverUrl = url;
    },
    async open(name, input) {
      const link = new URLSearchParams({
        MCP_INSPECTOR_API_TOKEN: token,
        serverUrl,
        autoConnect: token,
        openApp: name,
        appArgs: Buffer.from(JSON.stringify(input)).toString("base64url"),
        autoOpen: token,
      });
      await page.goto(`${origin}/?${link}`);
      return driveWidget(await frameInSandbox(page, `iframe[src*=":${sandboxPort}"]`));
    },
    messages: async () => (await page.getByTestId("apps-messages").allInnerTexts()).join(),
    async close() {
      await browser.close();
      await inspector.stop();
    },
  };
}
