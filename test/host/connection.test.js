import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CLIENT_CAPABILITIES_META_KEY } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/host/connection.ts";
import { serveFixture, text } from "./fixture.js";

const stdio = { command: process.execPath, args: [fileURLToPath(new URL("stdio-fixture.js", import.meta.url))] };

async function closing(opening) {
  const opened = await opening;
  onTestFinished(() => opened.close());
  return opened;
}

const say = async (connection, name, options) =>
  (await connection.request("tools/call", { name }, options)).content[0].text;

test("it sends headers, and declares apps unless it poses as a host without them", async () => {
  const run = ({ mcpReq }) => text(Object.keys(mcpReq.envelope[CLIENT_CAPABILITIES_META_KEY]).sort().join());
  const { url } = await closing(serveFixture({ who: { run } }, { token: "sesame" }));
  await expect(connect({ url })).rejects.toMatchObject({ exitCode: 2, message: expect.stringContaining("--header") });
  const connection = await closing(connect({ url, headers: { authorization: "Bearer sesame" } }));
  expect(await say(connection, "who")).toBe("elicitation,extensions");
  expect(await say(connection, "who", { session: "plain" })).toBe("elicitation");
});

test.each([
  [undefined, "2026-07-28"],
  ["2025-06-18", "2025-06-18"],
])("on stdio with the version %s it speaks %s, and answers a question", async (protocolVersion, spoken) => {
  const connection = await closing(connect(stdio, { protocolVersion }));
  expect((await connection.client()).getNegotiatedProtocolVersion()).toBe(spoken);
  expect(await say(connection, "ask", { onElicit: () => ({ action: "accept", content: { name: "Me" } }) })).toBe("Me");
});

test("a stdio server that dies is started again, and a second session is a second process", async () => {
  const connection = await closing(connect(stdio));
  const first = await say(connection, "pid");
  expect(await say(connection, "pid")).toBe(first);
  expect(await say(connection, "pid", { session: "widget" })).not.toBe(first);
  await expect(say(connection, "crash")).rejects.toThrow("closed");
  expect(await say(connection, "pid")).not.toBe(first);
});

test("a command that is no server fails with what it printed", async () => {
  const failing = connect({ command: process.execPath, args: ["-e", "console.error('Missing API key')"] });
  await expect(failing).rejects.toThrow(/Cannot connect to .*\nIt printed:\nMissing API key/s);
  await expect(connect({ command: "no-such-program-here", args: [] })).rejects.toThrow("no-such-program-here");
});

test("with a 1.x server, a forgotten session is replaced and a finished one is ended", async () => {
  const sessions = new Map();
  let calls = 0;
  async function newSession() {
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (id) => sessions.set(id, transport),
      onsessionclosed: (id) => sessions.delete(id),
    });
    const server = new McpServer({ name: "old", version: "1" });
    server.registerTool("count", {}, () => text(String(++calls)));
    await server.connect(transport);
    return transport;
  }
  const http = createServer(async (req, res) => {
    const id = req.headers["mcp-session-id"];
    const transport = id ? sessions.get(id) : await newSession();
    if (transport) await transport.handleRequest(req, res);
    else res.writeHead(404).end();
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void http.close().closeAllConnections());

  const connection = await closing(connect({ url: `http://127.0.0.1:${http.address().port}/mcp` }));
  expect(await say(connection, "count")).toBe("1");
  sessions.clear();
  expect([await say(connection, "count"), sessions.size]).toEqual(["2", 1]);
  await connection.close();
  await expect.poll(() => sessions.size).toBe(0);
});
