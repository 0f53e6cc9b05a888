import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ourPlainWidget } from "./apps.js";
import { devSession, RELAXED_MS } from "./comparisons.js";
import { interleaved, printComparison, printTable } from "./report.js";
import { series, widgetSaver } from "./saves.js";
import { startServer } from "./system.js";
import { remove, workspace, write } from "./workspace.js";

const SAVES = 7;
const LABEL = "{label}";

/** The official SDK alone. As in its examples, each read of the widget reads the built file. */
const SERVER = `import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
const uri = "ui://contacts/mcp-app.html";
const mimeType = "text/html;profile=mcp-app";
const contacts = Array.from({ length: 20 }, (_, n) => ({ id: "c" + n, name: "Contact " + n }));
const handler = createMcpHandler(() => {
  const server = new McpServer({ name: "contacts", version: "1.0.0" });
  const tool = { annotations: { readOnlyHint: true }, _meta: { ui: { resourceUri: uri } } };
  server.registerTool("pick_contact", tool, () => ({ content: [], structuredContent: { contacts } }));
  server.registerResource("page", uri, { mimeType }, async () => ({
    contents: [{ uri, mimeType, text: await readFile("app/dist/mcp-app.html", "utf8") }],
  }));
  return server;
});
createServer(async (req, res) => {
  const body = req.method === "POST" ? Buffer.concat(await req.toArray()) : undefined;
  const response = await handler.fetch(new Request("http://127.0.0.1" + req.url, { method: req.method, headers: req.headers, body }));
  res.writeHead(response.status, Object.fromEntries(response.headers));
  if (response.body) Readable.fromWeb(response.body).pipe(res);
  else res.end();
}).listen(Number(process.env.PORT), "127.0.0.1");`;

const ON_LITE = `<!doctype html><meta charset="utf-8"><h1 id="label">${LABEL}</h1><ul></ul>
<script type="module">
import { connectWidget } from "create-mcp-app/lite";
connectWidget().onData(({ contacts }) => {
  const row = ({ name }) => Object.assign(document.createElement("li"), { textContent: name });
  document.querySelector("ul").replaceChildren(...contacts.map(row));
});
</script>`;

/** A widget as one minified page, which is what Vite makes with vite-plugin-singlefile. */
function builtPage(plain, source) {
  plain.reset();
  write(plain.root, { "widgets/contacts.html": source });
  execFileSync(process.execPath, [...plain.build, "--target", "widgets"], { cwd: plain.root, stdio: "pipe" });
  return readFileSync(join(plain.root, "dist/widgets/contacts.html"), "utf8");
}

async function followedSaves(browser, plain, page) {
  const root = join(workspace, "own-build");
  const app = {
    ...plain,
    root: join(root, "app"),
    saveWidget: (label) => write(app.root, { "dist/mcp-app.html": page.replace(LABEL, label) }),
  };
  remove(workspace, "own-build");
  write(app.root, { "package.json": "{}" });
  app.saveWidget("start");
  // The server lies where the SDK is installed.
  write(plain.root, { "own-build.mjs": SERVER });
  const server = await startServer(root, () => [join(plain.root, "own-build.mjs")]);
  const dev = await startServer(app.root, (port) => [...plain.dev(port), "--url", `${server.origin}/mcp`]);
  const save = await widgetSaver(browser, app, dev);
  await series(save, 1, RELAXED_MS);
  const times = await series(save, SAVES, RELAXED_MS);
  await save.close();
  await Promise.all([dev.stop(), server.stop()]);
  remove(plain.root, "own-build.mjs");
  return times;
}

/** From the write of someone else's build to the changed DOM, beside a save of the same widget in `widgets/`. */
export async function ownBuild({ browser, plain }) {
  const [official, lite] = [ourPlainWidget(LABEL), ON_LITE].map((source) => builtPage(plain, source));
  const runs = {
    official: () => followedSaves(browser, plain, official),
    lite: () => followedSaves(browser, plain, lite),
    saved: async () => (await devSession(browser, plain, { widget: SAVES })).widget,
  };
  const samples = await interleaved(runs, 3, (run) => run());
  const print = (name, times, page) =>
    printComparison(
      `${name}, ${Math.round(page.length / 1000)} kB`,
      "ms",
      { ours: times, theirs: samples.saved },
      { target: 1.5, withTail: true },
    );
  printTable("A page that another build writes", "Write to DOM change", "Our plain HTML save", "Ratio", "Target");
  print("With the official runtime", samples.official, official);
  print("With a small runtime", samples.lite, lite);
}
