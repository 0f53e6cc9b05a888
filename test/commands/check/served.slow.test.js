// Check in front of a server that we didn't build.
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { checkApp } from "../../../src/commands/check/check-app.ts";
import { AppSession } from "../../../src/session/app-session.ts";
import { createFixtureServer } from "../../host/fixture.js";
import { mcpApp, startDev } from "../../support/process.js";
import { createProject, repoRoot, scratchFolder } from "../../support/project.js";
import { openWorkbench } from "../../workbench/support.js";
import { page, summary } from "./fixture.js";

const URI = "ui://widgets/card.html";

/** No SDK, and it reads its widget only as it starts. With --faulty it has a mistake in each answer. */
const SERVER = `import { existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
const isFaulty = process.argv.includes("--faulty");
const uri = "${URI}";
const file = "dist/widgets/card.html";
const html = existsSync(file) ? readFileSync(file, "utf8") : undefined;
const result = { content: [{ type: "text", text: "Done" }], structuredContent: { n: 1 } };
const _meta = isFaulty ? { "ui/resourceUri": uri } : { ui: { resourceUri: uri } };
const text = isFaulty ? JSON.stringify({ contents: [{ text: "<p>" }] }) : html;
const results = {
  initialize: { protocolVersion: "2025-06-18", serverInfo: { name: "cards", version: "1" }, capabilities: { tools: {}, resources: {} } },
  ping: isFaulty ? undefined : {},
  "tools/list": { tools: [{ name: "card", inputSchema: { type: "object" }, annotations: { readOnlyHint: true }, _meta }] },
  "tools/call": isFaulty ? { ...result, structuredContent: result } : result,
  "resources/list": { resources: [] },
  "resources/read": text && { contents: [{ uri, mimeType: "text/html;profile=mcp-app", text }] },
};
if (isFaulty) console.log("Server started");
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  const reply = results[method] ? { result: results[method] } : { error: { code: -32601, message: "Failed" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}`;

async function check(cwd, ...args) {
  const { code, stdout, output } = await mcpApp(["check", "--json", ...args], { cwd });
  expect(code, output).not.toBe(2);
  return JSON.parse(stdout);
}

test("check judges the build that the server serves, and says when there is none or it is old", async () => {
  const project = createProject({
    "mcp-app.config.ts": 'export default { server: { command: "node server.mjs" } };',
    "server.mjs": SERVER,
    "widgets/card.html": page(),
  });
  const { root } = project;
  const build = async () => expect((await mcpApp(["build"], { cwd: root })).code).toBe(0);
  const dev = await startDev(root);
  onTestFinished(() => dev.stop());
  expect((await check(root)).findings).toMatchObject([
    { rule: "unbuilt-widget", severity: "error", fix: expect.stringContaining("build --target widgets") },
  ]);

  const broken = page({ script: 'throw new Error("in the build");' });
  project.write("widgets/card.html", broken);
  await build();
  const place = { file: "widgets/card.html", line: broken.split("\n").length };
  expect((await check(root)).findings).toMatchObject([{ rule: "uncaught-error", place }]);

  project.write("widgets/card.html", page());
  await dev.stop();
  expect(summary(await check(root)).sort()).toEqual(["error stale-build", "error uncaught-error"]);
});

test("what real hosts refuse in a server is reported by check, dev's terminal and the workbench", async () => {
  const { root } = createProject({ "server.mjs": SERVER });
  const command = ["--", "node", "server.mjs", "--faulty"];
  const rules = ["flat-uri-key", "nested-result", "not-html", "no-ping", "stdout-noise"];
  const { findings } = await check(root, "--host", "vscode", ...command);
  expect(findings.map(({ rule }) => rule).sort()).toEqual(rules.toSorted());
  expect(findings.find(({ rule }) => rule === "flat-uri-key").severity).toBe("error");

  const dev = await startDev(root, command);
  onTestFinished(() => dev.stop());
  const problems = await (await openWorkbench(dev.origin, "?tool=card")).panel("Problems");
  for (const rule of rules) {
    await dev.waitFor(new RegExp(`\\[${rule}\\]`));
    await expect.poll(() => problems.getByText(`· ${rule} ·`).count(), { message: rule }).toBe(1);
  }
});

test("a published app is checked by its command, in a folder with nothing in it", async () => {
  const server = join(repoRoot, "node_modules/@modelcontextprotocol/server-basic-vanillajs/dist/index.js");
  const report = await check(scratchFolder(), "--no-browser", "--", process.execPath, server, "--stdio");
  expect(report).toMatchObject({ errors: 0, checked: { tools: 1, widgets: 1 } });
});

test("a server that speaks only the newest version of MCP fails, as no host does", async () => {
  const tools = { ask: { annotations: { readOnlyHint: true } } };
  const server = createServer(toNodeHandler(createMcpHandler(() => createFixtureServer(tools), { legacy: "reject" })));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const session = await AppSession.start({ url: `http://127.0.0.1:${server.address().port}/mcp` });
  onTestFinished(() => session.close());
  expect(summary(await checkApp(session, { browser: false }))).toEqual(["error protocol-version"]);
});
