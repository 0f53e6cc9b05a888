// An MCP App as most public ones are made: its own Vite build beside tsx, SDK 1.x, and nothing of ours.
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { addPackages } from "../../packages/support.js";
import { freePort } from "../../support/free-port.js";
import { createProject } from "../../support/project.js";

export const VITE_CONFIG = (build) => `import { viteSingleFile } from "vite-plugin-singlefile";
export default { plugins: [viteSingleFile()], build: { rollupOptions: { input: "mcp-app.html" }, ...${JSON.stringify(build)} } };`;

const FILES = {
  ".gitignore": "dist\nnode_modules\n",
  "package.json": JSON.stringify({
    type: "module",
    scripts: {
      dev: 'concurrently "npm run watch" "npm run serve"',
      watch: "vite build --watch",
      serve: "tsx watch main.ts",
    },
  }),
  "vite.config.ts": VITE_CONFIG({ sourcemap: "inline" }),
  "mcp-app.html": `<!doctype html>
<html lang="en"><head><meta charset="utf-8"></head><body>
  <h1></h1><p></p><input id="note" aria-label="Note"><button>Fail</button>
  <script type="module" src="/src/mcp-app.ts"></script>
</body></html>`,
  "src/mcp-app.ts": `import { App } from "@modelcontextprotocol/ext-apps";
document.querySelector("h1")!.textContent = "First heading";
document.querySelector("button")!.onclick = () => {
  throw new Error("It was pressed");
};
const app = new App({ name: "greeter", version: "1.0.0" });
app.ontoolresult = ({ structuredContent }) => (document.querySelector("p")!.textContent = String(structuredContent?.greeting));
app.connect();`,
  "src/greeting.ts": 'export const greeting = "Hello";',
  "main.ts": `import { readFile } from "node:fs/promises";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { greeting } from "./src/greeting.js";

const uri = "ui://greet/mcp-app.html";
const mimeType = "text/html;profile=mcp-app";
let calls = 0;

function createServer() {
  const server = new McpServer({ name: "greeter", version: "1.0.0" });
  server.registerTool("greet", { description: "Greets.", _meta: { ui: { resourceUri: uri } } }, () => ({
    content: [{ type: "text", text: greeting }],
    structuredContent: { greeting: greeting + ", call " + ++calls },
  }));
  server.registerResource(uri, uri, { mimeType }, async () => ({
    contents: [{ uri, mimeType, text: await readFile("dist/mcp-app.html", "utf8") }],
  }));
  return server;
}

const app = createMcpExpressApp();
app.all("/mcp", async (req, res) => {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  res.on("close", () => transport.close());
  await createServer().connect(transport);
  await transport.handleRequest(req, res, req.body);
});
app.listen(Number(process.env.PORT), "127.0.0.1");`,
};

const BINS = {
  vite: "vite/bin/vite.js",
  tsx: "tsx/dist/cli.mjs",
  concurrently: "concurrently/dist/bin/concurrently.js",
};

/** Vite can't work in a folder with a hash sign in its name. */
export function createViteProject(files) {
  const project = createProject(files, "my café");
  addPackages(project, "vite-plugin-singlefile", "tsx", "concurrently");
  mkdirSync(project.path("node_modules/.bin"));
  for (const [name, file] of Object.entries(BINS)) symlinkSync(`../${file}`, project.path(`node_modules/.bin/${name}`));
  const edit = (file, from, to) => project.write(file, readFileSync(project.path(file), "utf8").replace(from, to));
  return { ...project, edit };
}

/** The app, with the arguments and environment that put dev in front of its `npm run dev`. */
export async function viteApp() {
  const port = await freePort();
  const args = ["--url", `http://127.0.0.1:${port}/mcp`, "--", "npm", "run", "dev"];
  return { project: createViteProject(FILES), args, env: { PORT: port } };
}

/** Runs in the widget. */
export function readGreeter() {
  const text = (selector) => document.querySelector(selector)?.textContent;
  return { heading: text("h1"), greeting: text("p"), note: document.querySelector("#note")?.value };
}
