// A server on SDK 1.x, written as that SDK's examples are. Run as a program, it serves stdio.
import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

const text = (value) => ({ content: [{ type: "text", text: value }] });
const question = { message: "Who?", requestedSchema: { type: "object", properties: { name: { type: "string" } } } };

function createOldServer() {
  const server = new McpServer({ name: "old", version: "1" });
  const ask = async (options) => text((await server.server.elicitInput(question, options)).content?.name ?? "Nobody");
  let release, asked, giveUp;
  const released = new Promise((resolve) => (release = resolve));
  const isAsked = new Promise((resolve) => (asked = resolve));
  server.registerTool("ask", {}, ({ requestId }) => {
    giveUp = new AbortController();
    return ask({ relatedRequestId: requestId, signal: giveUp.signal });
  });
  server.registerTool("give_up", {}, () => giveUp.abort() ?? text("Gave up"));
  // `ask_later` asks once `bystander` has started, which ends at `release`.
  server.registerTool("ask_later", {}, () => isAsked.then(() => ask()));
  server.registerTool("bystander", {}, () => asked() ?? released.then(() => text("Done")));
  server.registerTool("release", {}, () => release() ?? text("Released"));
  server.registerTool("crash", {}, () => process.exit(1));
  return server;
}

export async function serveOldServer({ forgotten = 404 } = {}) {
  const sessions = new Map();
  async function newSession() {
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (id) => sessions.set(id, transport),
      onsessionclosed: (id) => sessions.delete(id),
    });
    await createOldServer().connect(transport);
    return transport;
  }
  const http = createServer(async (req, res) => {
    const id = req.headers["mcp-session-id"];
    const transport = id ? sessions.get(id) : await newSession();
    if (transport) await transport.handleRequest(req, res);
    else res.writeHead(forgotten).end();
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${http.address().port}/mcp`;
  return { url, sessions, close: () => void http.close().closeAllConnections() };
}

const file = fileURLToPath(import.meta.url);
export const oldStdio = { command: process.execPath, args: [file] };
if (process.argv[1] === file) await createOldServer().connect(new StdioServerTransport());
