// Apps with a build and a watcher of their own, run with the real tools.
import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { installed } from "../../outside/hosts/installed.js";
import { succeed } from "../../scaffold/support.js";
import { callText } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { deadlinesEnv } from "../../support/deadlines.js";
import { freePort } from "../../support/free-port.js";
import { createProject } from "../../support/project.js";
import { devBefore } from "../proxy/servers.js";
import { openChat } from "../shell/chat-host.js";
import { shows } from "../shell/support.js";
import { python } from "./support.js";
import { createViteProject, readGreeter, VITE_CONFIG, viteApp } from "./vite-app.js";

/** A busy machine must not be taken for a command with no watcher. */
const PATIENT = deadlinesEnv({ ownWatcher: 30_000, ownRestart: 30_000 });

test("vite build --watch beside tsx watch: saves reach the open widget, and only tsx restarts the server", async () => {
  const { project, args, env } = await viteApp();
  const dev = await devBefore(project, args, { ...env, ...PATIENT });
  await dev.waitFor(/built in/);
  const chat = await openChat(dev.url);
  const view = await chat.mount("greet");
  const greet = async () => (await chat.page.evaluate(() => callTool("greet"))).structuredContent.greeting;
  const expectShown = (heading) =>
    expect.poll(() => view.evaluate(readGreeter)).toEqual({ heading, greeting: "Hello, call 1", note: "Typed" });
  await shows(view, "Hello, call 1");
  await dev.waitFor(/Live reload is on in chat\. It follows dist\/mcp-app\.html/);
  await (await view.frame()).fill("#note", "Typed");

  project.edit("src/mcp-app.ts", "First heading", "Second heading");
  await expectShown("Second heading");
  await (await view.frame()).click("button");
  await dev.waitFor(/It was pressed\s+at src\/mcp-app\.ts:4:/);

  const beforeFailure = dev.output.length;
  project.edit("src/mcp-app.ts", '"Second heading"', '"Third heading');
  await dev.waitFor(/Unterminated string/i, beforeFailure);
  await expectShown("Second heading");
  project.edit("src/mcp-app.ts", '"Third heading', '"Third heading"');
  await expectShown("Third heading");
  expect(await greet()).toBe("Hello, call 2");

  for (const word of ["Welcome", "Howdy"]) {
    project.write("src/greeting.ts", `export const greeting = "${word}";`);
    expect(await greet()).toBe(`${word}, call 1`);
  }
  project.edit("src/mcp-app.ts", "Third heading", "Fourth heading");
  await expectShown("Fourth heading");
  expect(dev.output.match(/> concurrently/g)).toHaveLength(1);
  expect(await view.sent("ui/initialize")).toHaveLength(1);
});

/** The examples listen on every address. */
const LOOPBACK_ONLY = `import { Server } from "node:net";
const { listen } = Server.prototype;
Server.prototype.listen = function (port, done) { return listen.call(this, port, "127.0.0.1", done); };`;

test.each([
  ["react", "HTTP"],
  ["vanillajs", "stdio"],
])("the official %s example, over %s, keeps its result and typed text through a rebuild", async (name, transport) => {
  // Its package has no sources, so its built page is what Vite builds again.
  const dist = installed(name, `test/outside/node_modules/@modelcontextprotocol/server-basic-${name}/dist`);
  const project = createViteProject({
    "vite.config.ts": VITE_CONFIG({ emptyOutDir: false }),
    "local.js": LOOPBACK_ONLY,
  });
  cpSync(dist, project.path("dist"), { recursive: true });
  const port = await freePort();
  const server = [process.execPath, "--import=./local.js", "dist/index.js"];
  const args =
    transport === "HTTP" ? ["--url", `http://127.0.0.1:${port}/mcp`, "--", ...server] : ["--", ...server, "--stdio"];
  const dev = await devBefore(project, args, { PORT: port });
  const view = await (await openChat(dev.url)).mount("get-time");
  const time = /\d{4}-\d\d-\d\dT[\d:.]+Z/;
  await expect.poll(view.text).toMatch(time);
  const [shownTime] = time.exec(await view.text());
  await (await view.frame()).fill("textarea", "Typed");

  cpSync(`${dist}/mcp-app.html`, project.path("mcp-app.html"));
  project.edit("mcp-app.html", "Get Server Time", "Ask the clock");
  await succeed(process.execPath, ["node_modules/vite/bin/vite.js", "build"], { cwd: project.root });
  await shows(view, "Ask the clock");
  await shows(view, shownTime);
  await expect.poll(() => view.evaluate(() => document.querySelector("textarea").value)).toBe("Typed");
  expect(dev.output).toContain("It follows dist/mcp-app.html");
  expect(dev.output).not.toMatch(/reloaded in|stopped listening/);
});

test("uvicorn --reload, whose port never closes, is left to restart its server", async () => {
  const source = (label) => `from mcp.server.fastmcp import FastMCP
mcp = FastMCP("notes", log_level="ERROR", stateless_http=True, json_response=True)

@mcp.tool()
def label() -> str:
    return "${label}"

app = mcp.streamable_http_app()
`;
  const project = createProject({ "api/server.py": source("first") });
  const port = await freePort();
  const uvicorn = [python, "-m", "uvicorn", "api.server:app", "--port", port, "--reload", "--reload-dir", "api"];
  const dev = await devBefore(
    project,
    ["--url", `http://127.0.0.1:${port}/mcp`, "--", ...uvicorn.map(String)],
    PATIENT,
  );
  const client = await connect(dev.url, { kind: "v1" });
  expect(await callText(client, "label")).toBe("first");
  project.write("api/server.py", source("the second"));
  expect(await callText(client, "label")).toBe("the second");
  expect(dev.output.match(/Started reloader process/g)).toHaveLength(1);
});
