// Hosts that are libraries (mcp-ui and CopilotKit), in a page of ours that connects to the server from the browser.
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import express from "express";
import { scratchFolder } from "../../support/project.js";
import { installed } from "./installed.js";

const pageFolder = fileURLToPath(new URL("chat-page", import.meta.url));

async function serve(folders) {
  const server = express()
    .use(folders.map((folder) => express.static(folder)))
    .listen(0, "127.0.0.1");
  await once(server, "listening");
  return { origin: `http://127.0.0.1:${server.address().port}`, close: () => server.close() };
}

/** `library` is one that chat-page/main.js names. `startBrowser` comes from chromium.js or webdriver.js. */
export async function startLibraryHost(library, startBrowser) {
  installed("mcp-ui", "test/outside/node_modules/@mcp-ui/client");
  installed("CopilotKit", "test/outside/node_modules/@copilotkit/mcp-apps-renderer");
  const outdir = scratchFolder("chat-page-");
  await build({ entryPoints: [`${pageFolder}/main.js`], bundle: true, minify: true, format: "esm", outdir });
  const chat = await serve([outdir, pageFolder]);
  const sandbox = await serve([pageFolder]);
  const browser = await startBrowser();
  let server;

  return {
    page: browser.page,
    /** The server must allow this origin. */
    origin: chat.origin,
    connect(url) {
      server = url;
    },
    open(name, input) {
      const call = JSON.stringify({ library, server, sandbox: `${sandbox.origin}/sandbox.html`, name, input });
      return browser.openWidget(`${chat.origin}/?${new URLSearchParams({ call })}`);
    },
    messages: () => browser.evaluate(() => document.querySelector("#messages").textContent),
    async close() {
      await browser.close();
      chat.close();
      sandbox.close();
    },
  };
}
