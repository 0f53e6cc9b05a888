// VS Code's own chat, as code-server serves it to a browser.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { start } from "../../support/process.js";
import { scratchFolder } from "../../support/project.js";
import { driveWidget, openChromium } from "./chromium.js";
import { installed } from "./installed.js";

const SETTINGS = {
  "chat.disableAIFeatures": false,
  "chat.mcp.apps.enabled": true,
  "chat.mcp.autostart": "never",
  "extensions.autoCheckUpdates": false,
  "remote.autoForwardPorts": false,
  "telemetry.telemetryLevel": "off",
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "maximized",
  "workbench.startupEditor": "none",
};
const DEADLINE_MS = 120_000;
/** Long enough that the chat scrolls. */
const LONG_PROMPT = "Show it.\n\n".repeat(20);

function writeJson(file, value) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify(value));
}

function startCodeServer(home) {
  const node = installed("VS Code", ".cache/vscode/bin/node");
  const entry = installed("VS Code", ".cache/vscode/share/code-server/out/node/entry.js");
  const args = [
    ["--auth", "none"],
    ["--bind-addr", "127.0.0.1:0"],
    ["--user-data-dir", join(home, "data")],
    ["--extensions-dir", join(home, "extensions")],
    ["--enable-proposed-api", "local.driver"],
    ["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"],
  ];
  const env = { HOME: home, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home, EXTENSIONS_GALLERY: "{}" };
  return start(node, [entry, ...args.flat()], { env });
}

/**
 * Starts VS Code with its chat open. Call `close` when done.
 * It opens the folder `project`, or an empty one.
 * `settings` are added to the user's settings, and `pageOptions` go to Playwright's `newPage`.
 */
export async function startVsCode({ settings, pageOptions, project } = {}) {
  const home = scratchFolder("vscode-");
  const folder = project ?? join(home, "my-app");
  const driver = join(home, "extensions/local.driver-0.0.1");
  const mcpJson = join(folder, ".vscode/mcp.json");
  cpSync(fileURLToPath(new URL("vscode-driver", import.meta.url)), driver, { recursive: true });
  writeJson(join(home, "data/User/settings.json"), { ...SETTINGS, ...settings });
  writeJson(mcpJson, { servers: {} });

  const codeServer = startCodeServer(home);
  const [origin] = await codeServer.waitFor(/http:\/\/127\.0\.0\.1:\d+/);
  const browser = await openChromium(pageOptions);
  const { page } = browser;
  await page.goto(`${origin}/?folder=${encodeURIComponent(folder)}`);
  await page.getByText("Driver ready").first().waitFor({ timeout: DEADLINE_MS });

  const chatInput = page.locator(".interactive-input-editor").last();
  let connections = 0;
  let server;

  async function emptyChat() {
    const welcome = page.getByText("Build with Agent");
    if (await welcome.isVisible()) return;
    await page
      .getByRole("button", { name: /^New Chat/ })
      .first()
      .click();
    await welcome.waitFor();
  }

  async function send(prompt) {
    await chatInput.click();
    await page.keyboard.press("Control+A");
    await page.keyboard.insertText(prompt);
    await page.keyboard.press("Enter");
  }

  /** A webview is an outer frame, which holds the widget's. That one is named "active-frame" once it has loaded. */
  async function newWidgetFrame(earlierFrames) {
    const allow = page.locator(".monaco-button", { hasText: /^Allow/ }).first();
    const deadline = performance.now() + DEADLINE_MS;
    while (performance.now() < deadline) {
      // The button is redrawn while the turn streams in, and a frame may go away while it is searched.
      if (await allow.isVisible()) await allow.click({ timeout: 1000 }).catch(() => {});
      for (const frame of page.frames().filter((each) => !earlierFrames.includes(each))) {
        const element = await frame.$("iframe#active-frame").catch(() => null);
        const widget = await element?.contentFrame();
        if (widget) return widget;
      }
      await delay(100);
    }
    const turns = await page.locator(".interactive-item-container").allInnerTexts();
    throw new Error(`No widget in the chat, which says:\n${turns.join("\n")}`);
  }

  /** Calls a tool in the chat, and gives the Playwright frame that VS Code mounted its widget in. */
  async function call(name, input = {}, prompt = `Call ${name}`) {
    writeJson(join(driver, "call.json"), { server, name, input });
    const earlierFrames = page.frames();
    await send(prompt);
    return newWidgetFrame(earlierFrames);
  }

  return {
    page,
    chatInput,
    call,
    emptyChat,

    /** Makes `target` the only server: a URL, or `{ command, args, cwd, env }` for stdio. */
    connect(target) {
      server = `app${++connections}`;
      const entry = typeof target === "string" ? { type: "http", url: target } : { type: "stdio", ...target };
      writeJson(mcpJson, { servers: { [server]: entry } });
    },

    /** As `call`, but in a chat of its own, and gives what the shared suite drives. */
    async open(name, input) {
      await emptyChat();
      return driveWidget(await call(name, input, LONG_PROMPT));
    },

    /** VS Code puts a widget's message in the input box, for the user to send. */
    messages: async () => (await chatInput.innerText()).replaceAll("\u00a0", " "),

    async close() {
      await browser.close();
      await codeServer.stop();
    },
  };
}
