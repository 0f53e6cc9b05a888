// What other people's servers do on the wire: redirects, resumed streams, old transports and hangs.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import { InMemoryEventStore } from "@modelcontextprotocol/sdk/examples/shared/inMemoryEventStore.js";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { Connection } from "../../../src/mcp-client/connection.ts";
import { callText, devStdio } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { deadlinesEnv } from "../../support/deadlines.js";
import { mcpApp } from "../../support/process.js";
import { createProject } from "../../support/project.js";
import { devBefore, expressServer, externalProject } from "./servers.js";

const text = (value) => ({ content: [{ type: "text", text: value }] });
const health = async ({ origin }) => {
  const response = await fetch(`${origin}/healthz`);
  return `${response.status} ${(await response.json()).status}`;
};
const IMPATIENT = deadlinesEnv({ slowRequest: 1000, ping: 1000 });
const project = createProject({});

async function serve(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test("a redirect to another origin is explained, and neither dev nor its client takes a token there", async () => {
  const reached = [];
  const other = await serve((req, res) => res.end(String(reached.push(req.headers))));
  const origin = await serve((req, res) => {
    const location = req.url === "/mcp" ? "/moved" : `${other}/mcp?key=hidden`;
    res.writeHead(307, { location }).end();
  });
  const dev = await devBefore(project, ["--url", `${origin}/mcp`, "--header", "X-Api-Key: secret"]);
  const explanation = `${origin}/mcp redirects to ${other}/mcp. Dev doesn't follow`;
  await expect(connect(dev.url, { headers: { authorization: "Bearer secret" } })).rejects.toThrow(explanation);
  await fetch(dev.url, { headers: { "x-api-key": "secret" }, redirect: "follow" });
  expect(dev.output.split(explanation)).toHaveLength(2);
  expect(await health(dev)).toBe("503 failing");
  expect(reached).toEqual([]);
});

test("a server on the old SSE transport, and a URL that is no endpoint, are named without their HTML", async () => {
  const app = createMcpExpressApp().get("/sse", (_req, res) =>
    new McpServer({ name: "old", version: "1" }).connect(new SSEServerTransport("/messages", res)),
  );
  const origin = await serve(app);
  const configured = createProject({ "mcp-app.config.ts": `export default { server: { url: "${origin}/sse" } };` });
  const failures = await Promise.all([
    mcpApp(["call"], { cwd: configured.root }),
    mcpApp(["call", "--url", `${origin}/sse`]),
    mcpApp(["call", "--url", `${origin}/other`]),
  ]);
  expect(failures).toMatchObject([
    { code: 2, stderr: expect.stringMatching(/\/sse\. It uses MCP's old SSE transport/) },
    { code: 2, stderr: expect.stringContaining("old SSE transport") },
    { code: 2, stderr: expect.stringContaining("HTTP 404, not with MCP") },
  ]);
  expect(failures.map(({ stderr }) => stderr).join()).not.toContain("<");
});

/** Its tool `polled` closes its own stream. `held` answers once `released` resolves. */
function resumableApp(released) {
  const sessions = new Map();
  return createMcpExpressApp().all("/mcp", async (req, res) => {
    let transport = sessions.get(req.headers["mcp-session-id"]);
    if (!transport) {
      const server = new McpServer({ name: "resumable", version: "1" });
      server.registerTool("polled", {}, async ({ closeSSEStream }) => {
        // The example's store orders events by the millisecond.
        await delay(5);
        closeSSEStream();
        return text("resumed");
      });
      server.registerTool("held", {}, async () => text(await released));
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: () => crypto.randomUUID(),
        onsessioninitialized: (id) => sessions.set(id, transport),
        eventStore: new InMemoryEventStore(),
        retryInterval: 10,
      });
      await server.connect(transport);
    }
    await transport.handleRequest(req, res, req.body);
  });
}

test("an answer arrives on a resumed stream, whether the server or the client broke the first", async () => {
  let release;
  const args = ["--url", `${await serve(resumableApp(new Promise((resolve) => (release = resolve))))}/mcp`];
  const [dev, onStdio] = await Promise.all([
    devBefore(project, args),
    connect(devStdio(project, args), { kind: "v1" }),
  ]);
  onTestFinished(() => onStdio.close());
  const client = await connect(dev.url, { kind: "v1" });
  expect([await callText(client, "polled"), await callText(onStdio, "polled")]).toEqual(["resumed", "resumed"]);
  await dev.waitFor(/call polled ok/);

  const { sessionId, protocolVersion } = client.transport;
  const accept = "application/json, text/event-stream";
  const headers = { accept, "mcp-session-id": sessionId, "mcp-protocol-version": protocolVersion };
  const call = await fetch(dev.url, {
    method: "POST",
    headers: { ...headers, "content-type": "application/json" },
    body: JSON.stringify({ jsonrpc: "2.0", id: "a", method: "tools/call", params: { name: "held" } }),
  });
  const reader = call.body.pipeThrough(new TextDecoderStream()).getReader();
  const [, lastEventId] = /^id: (.+)/m.exec((await reader.read()).value);
  await reader.cancel();
  release("later");
  const resumed = await fetch(dev.url, { headers: { ...headers, "last-event-id": lastEventId } });
  expect(await resumed.text()).toContain('"text":"later"');
});

test.skipIf(process.platform === "win32").each(["SDK v2 on stdio", "Express with SDK 1.x"])(
  "when %s hangs, the terminal and /healthz say so, and the waiting call survives",
  async (server) => {
    const { project, args, save } = await externalProject(server);
    save("first", 'server.registerTool("pid", {}, () => text(String(process.pid)));');
    const dev = await devBefore(project, args, IMPATIENT);
    const client = await connect(dev.url, { kind: "legacy" });
    const pid = Number(await callText(client, "pid"));
    await expect.poll(() => health(dev)).toBe("200 ok");

    const from = dev.output.length;
    process.kill(pid, "SIGSTOP");
    const waiting = callText(client, "show");
    try {
      await dev.waitFor(/has not answered tools\/call show in 1 s[\s\S]*It is not responding/, from);
      expect(await health(dev)).toBe("503 unresponsive");
    } finally {
      process.kill(pid, "SIGCONT");
    }
    expect(await waiting).toBe("first");
    await dev.waitFor(/answers again/, from);
    await expect.poll(() => health(dev)).toBe("200 ok");
  },
);

test("a server that accepts connections and never answers is named, with no client connected", async () => {
  const dev = await devBefore(
    project,
    ["--url", `${await serve(() => {})}/mcp`],
    deadlinesEnv({ lists: 100, ping: 100 }),
  );
  await dev.waitFor(/It is not responding/);
  expect(await health(dev)).toBe("503 unresponsive");
});

test("a server that shares one McpServer is told so, and overlapping requests fail as in a host", async () => {
  const { project, args } = await externalProject("Express with SDK 1.x");
  const shared = expressServer("first").replace(
    "await create().connect",
    "await (globalThis.one ??= create()).connect",
  );
  project.write(
    "server.js",
    shared.replace(
      "app.listen",
      "app.use((error, _req, res, _next) => (console.error(error), res.sendStatus(500)));\napp.listen",
    ),
  );
  const dev = await devBefore(project, args);
  const clients = await Promise.allSettled([connect(dev.url, { kind: "v1" }), connect(dev.url, { kind: "v1" })]);
  expect(clients.map(({ status }) => status)).toContain("rejected");
  await dev.waitFor(/Already connected[\s\S]*It uses one McpServer for several connections/);
});

/** SDK 1.x on stdio, which notes each of its starts. */
const countedServer = (more = "") => `import { appendFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
appendFileSync("starts.txt", "x");
const server = new McpServer({ name: "notes", version: "1.0.0" });
server.registerTool("pid", {}, () => ({ content: [{ type: "text", text: String(process.pid) }] }));
${more}
await server.connect(new StdioServerTransport());`;

test("a stdio server of the 2025 era runs once, until split-sessions asks for a second process", async () => {
  const counted = createProject({ "server.js": countedServer() });
  const dev = await devBefore(counted, ["--", process.execPath, "server.js"]);
  const connection = new Connection({ url: dev.url });
  onTestFinished(() => connection.close());
  const pid = async (session) => (await connection.request("tools/call", { name: "pid" }, { session })).content[0].text;
  const first = await pid();
  expect(readFileSync(counted.path("starts.txt"), "utf8")).toBe("x");
  const second = await pid("widget");
  expect(second).not.toBe(first);
  expect([await pid(), await pid("widget")]).toEqual([first, second]);
});

test.each([
  ["exits", "process.exit(1)"],
  [
    "refuses the handshake",
    `server.server.setRequestHandler(InitializeRequestSchema, () => { throw Object.assign(new Error("No"), { code: -32022 }); })`,
  ],
])("a stdio server that %s if initialize doesn't come first still works, and is probed once", async (_, reaction) => {
  const source = countedServer(`import { InitializeRequestSchema } from "@modelcontextprotocol/sdk/types.js";
    process.stdin.once("data", (data) => JSON.parse(String(data).split("\\n")[0]).method === "initialize" || ${reaction});`);
  const strict = createProject({ "server.js": source });
  const dev = await devBefore(strict, ["--", process.execPath, "server.js"]);
  const client = await connect(dev.url, { kind: "v1" });
  const first = await callText(client, "pid");
  strict.write("server.js", `${source}\n`);
  await expect.poll(() => callText(client, "pid")).not.toBe(first);
  expect(readFileSync(strict.path("starts.txt"), "utf8")).toBe("xxx");
});
