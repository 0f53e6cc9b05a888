import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { callText, readWidget } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { mcpApp, start } from "../../support/process.js";
import { isRunning, processTree } from "../support.js";
import { devBefore, externalProject } from "./servers.js";

test("a dead URL is named, and dev follows its server as that comes and goes", async () => {
  const { project, url, command, save } = await externalProject("Express with SDK 1.x", {
    "widgets/card.html": "<p>Card</p>",
  });
  const dev = await devBefore(project, ["--url", `${url}?key=secret`]);
  await dev.waitFor(new RegExp(`Nothing listens at ${url}\\. Start your server`));
  const client = await connect(dev.url);
  const heard = [];
  client.fallbackNotificationHandler = async ({ method }) => heard.push(method);
  expect((await client.listTools()).tools).toEqual([]);
  expect((await readWidget(client, "card")).text).toContain("Card");

  const run = () => start(command[0], command.slice(1), { cwd: project.root });
  const first = run();
  await expect.poll(() => heard).toContain("notifications/tools/list_changed");
  expect(await callText(client, "show")).toBe("first");

  await first.stop();
  save("second");
  const second = run();
  onTestFinished(() => second.stop());
  await second.waitFor(/Listening/);
  await expect.poll(() => callText(client, "show").catch(String)).toBe("second");
  expect(dev.output).not.toContain("secret.");
});

test("a command that is missing is named, and runs once it is there", async () => {
  const { project } = await externalProject("SDK v2 on stdio");
  const dev = await devBefore(project, ["--", "./run"]);
  await dev.waitFor(/"\.\/run" cannot be run\. There is no program "\.\/run"/);
  project.write("run", `#!/bin/sh\nexec "${process.execPath}" server.js\n`);
  chmodSync(project.path("run"), 0o755);
  await dev.waitFor(/is up again/);
  expect(await callText(await connect(dev.url, { kind: "legacy" }), "show")).toBe("first");
});

test("requests wait for a restart, which only watched files cause, and nothing outlives dev", async () => {
  const { project, url, command, save } = await externalProject("Express with SDK 1.x");
  const pid = 'server.registerTool("pid", {}, () => text(String(process.pid)));';
  save("first", pid);
  // As under npm or go run, the server is not the process that dev starts.
  const server = {
    url,
    command: ["sh", "-c", '"$@"; exit', "sh", ...command],
    watch: ["server.js", "data", "!data/*.bak"],
  };
  project.write("mcp-app.config.ts", `export default ${JSON.stringify({ server })};`);
  project.write("data/notes.txt", "");
  const dev = await devBefore(project, []);
  const client = await connect(dev.url, { kind: "v1" });
  const before = await callText(client, "pid");
  for (const file of ["other.js", "data/notes.bak"]) project.write(file, "changed");
  expect(await callText(client, "pid")).toBe(before);

  project.write("data/notes.txt", "changed");
  await expect.poll(() => callText(client, "pid")).not.toBe(before);
  for (const label of ["second", "third"]) {
    save(label, pid);
    expect(await callText(client, "show")).toBe(label);
  }
  const { code, stdout } = await mcpApp(["call", "pid"], { cwd: project.root });
  expect([code, JSON.parse(stdout).content[0].text]).toEqual([0, await callText(client, "pid")]);

  const tree = processTree(dev.child.pid);
  dev.child.kill("SIGKILL");
  await expect.poll(() => tree.filter((row) => isRunning(row.pid))).toEqual([]);
});

test("a call that ends its server fails once, and the server comes back", async () => {
  const { project, args, save } = await externalProject("SDK v2 on stdio");
  save("first", 'server.registerTool("quit", {}, () => process.exit(3));');
  const dev = await devBefore(project, args);
  const client = await connect(dev.url, { kind: "legacy" });
  await expect(callText(client, "quit")).rejects.toThrow(/process ended during this call/);
  expect(await callText(client, "show")).toBe("first");
  await dev.waitFor(/ended with code 3/);
});

test.each([
  [["--url", "localhost:8000"], /Write it like http:\/\/localhost:8000\/mcp/],
  [["python", "server.py"], /put -- first: mcp-app dev -- python server\.py/],
  [["--port", "3999", "--url", "http://localhost:3999/mcp"], /Port 3999 is your server's/],
])("dev %j is refused with the fix", async (args, message) => {
  const { project } = await externalProject("SDK v2 on stdio");
  const { code, stderr } = await mcpApp(["dev", "--no-open", ...args], { cwd: project.root });
  expect(code).not.toBe(0);
  expect(stderr).toMatch(message);
});

test("a server that runs but fails every request is named", async () => {
  const server = createServer((_request, response) => response.writeHead(500).end()).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { project } = await externalProject("Express with SDK 1.x");
  const dev = await devBefore(project, ["--url", `http://127.0.0.1:${server.address().port}/mcp`]);
  await dev.waitFor(/It runs, but answers tools\/list with HTTP 500/);
  expect(dev.output).not.toContain("Nothing listens");
});

test("a server that fails only on the lists that it lacks still has its tools checked", async () => {
  const results = {
    initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "a", version: "1" } },
    ping: {},
    "tools/list": {
      tools: [
        { name: "show", inputSchema: { type: "object" }, _meta: { ui: { resourceUri: "ui://widgets/gone.html" } } },
      ],
    },
  };
  const server = createServer(async (request, response) => {
    const { id, method } = await json(request).catch(() => ({}));
    if (!results[method]) return response.writeHead(id === undefined ? 202 : 500).end();
    response
      .setHeader("content-type", "application/json")
      .end(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { project } = await externalProject("Express with SDK 1.x");
  const dev = await devBefore(project, ["--url", `http://127.0.0.1:${server.address().port}/mcp`]);
  await dev.waitFor(/missing-widget/);
  expect(dev.output).not.toContain("HTTP 500");
});
