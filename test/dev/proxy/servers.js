// Servers that know nothing of us, written as their SDKs' own guides write them.

import { join } from "node:path";
import { onTestFinished } from "vitest";
import { freePort } from "../../support/free-port.js";
import { startDev } from "../../support/process.js";
import { createProject, repoRoot } from "../../support/project.js";

export const PYTHON = join(repoRoot, ".cache/python/bin/python");
export const CARD_URI = "ui://widgets/card.html";
export const CSP = { connectDomains: ["https://api.example.com"] };

/** On stdio, or on the port in its first argument. Its widget's file is not built yet. */
export const pythonServer = (label, more = "") => `import asyncio, pathlib, sys
from mcp.server.fastmcp import Context, FastMCP
from pydantic import BaseModel

port = int(sys.argv[1]) if len(sys.argv) > 1 else None
mcp = FastMCP("notes", port=port or 8000, log_level="ERROR")

class Who(BaseModel):
    name: str

@mcp.tool(meta={"ui": {"resourceUri": "${CARD_URI}"}})
def show() -> str:
    return "${label}"

@mcp.tool()
async def ask(ctx: Context) -> str:
    return (await ctx.elicit("Who?", Who)).data.name

@mcp.tool()
async def slow(ctx: Context) -> str:
    await ctx.report_progress(1, 2)
    try:
        await asyncio.sleep(600)
    finally:
        pathlib.Path("cancelled.txt").write_text("yes")

@mcp.prompt()
def brief() -> str:
    return "Be brief."

@mcp.resource("notes://first")
def first() -> str:
    return "A note"

@mcp.resource("${CARD_URI}", mime_type="text/html;profile=mcp-app", meta={"ui": {"csp": ${JSON.stringify(CSP)}}})
def card() -> str:
    return pathlib.Path("dist/widgets/card.html").read_text()
${more}
mcp.run("streamable-http" if port else "stdio")
`;

/** Registrations that both JavaScript SDKs accept. `ask` and `slow` differ between them. */
const registrations = (label, more) => `
  server.registerTool("show", { _meta: { ui: { resourceUri: "${CARD_URI}" } } }, () => text("${label}"));
  server.registerPrompt("brief", {}, () => ({ messages: [{ role: "user", content: { type: "text", text: "Be brief." } }] }));
  server.registerResource("first", "notes://first", {}, ({ href }) => ({ contents: [{ uri: href, text: "A note" }] }));
  const _meta = { ui: { csp: ${JSON.stringify(CSP)} } };
  server.registerResource("card", "${CARD_URI}", {}, ({ href }) => ({
    contents: [{ uri: href, mimeType: "text/html;profile=mcp-app", text: "<p>The server's own</p>", _meta }],
  }));
  ${more}`;

const PRELUDE = `import { writeFileSync } from "node:fs";
const port = Number(process.argv[2]);
const text = (value) => ({ content: [{ type: "text", text: value }] });
const question = { message: "Who?", requestedSchema: { type: "object", properties: { name: { type: "string" } } } };
const untilCancelled = (signal) => new Promise(() => (signal.onabort = () => writeFileSync("cancelled.txt", "yes")));
const progress = ({ progressToken }) => ({ method: "notifications/progress", params: { progressToken, progress: 1, total: 2 } });`;

/** Express and SDK 1.x, with sessions. With TOKEN in its environment, it wants that. */
export const expressServer = (label, more = "") => `${PRELUDE}
import { randomUUID } from "node:crypto";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

function create() {
  const server = new McpServer({ name: "notes", version: "1.0.0" });
  server.registerTool("ask", {}, async ({ requestId }) =>
    text((await server.server.elicitInput(question, { relatedRequestId: requestId })).content.name));
  server.registerTool("slow", {}, async ({ _meta, sendNotification, signal }) => {
    await sendNotification(progress(_meta));
    await untilCancelled(signal);
  });
  ${registrations(label, more)}
  return server;
}

const sessions = new Map();
const app = createMcpExpressApp();
app.get("/.well-known/oauth-protected-resource/api/rpc", (_req, res) => res.json({ resource: "notes" }));
app.all("/api/rpc", async (req, res) => {
  if (process.env.TOKEN && req.headers.authorization !== "Bearer " + process.env.TOKEN)
    return res.status(401).set("www-authenticate", 'Bearer realm="notes"').json({ error: "invalid_token" });
  let transport = sessions.get(req.headers["mcp-session-id"]);
  if (!transport && req.body?.method !== "initialize")
    return res.status(400).json({ jsonrpc: "2.0", id: null, error: { code: -32000, message: "No valid session ID" } });
  if (!transport) {
    const onsessioninitialized = (id) => sessions.set(id, transport);
    transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => "notes-" + randomUUID(), onsessioninitialized });
    await create().connect(transport);
  }
  await transport.handleRequest(req, res, req.body);
});
app.listen(port, "127.0.0.1", () => console.log("Listening"));
`;

/** SDK v2, in both eras: on stdio, or without sessions on the port in its first argument. */
export const v2Server = (label, more = "") => `${PRELUDE}
import { serve } from "@hono/node-server";
import { acceptedContent, createMcpHandler, inputRequired, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

function create() {
  const server = new McpServer({ name: "notes", version: "1.0.0" });
  server.registerTool("ask", {}, ({ mcpReq }) => {
    const answer = acceptedContent(mcpReq.inputResponses, "who");
    return answer ? text(answer.name) : inputRequired({ inputRequests: { who: inputRequired.elicit(question) } });
  });
  server.registerTool("slow", {}, async ({ mcpReq }) => {
    await mcpReq.notify(progress(mcpReq._meta));
    await untilCancelled(mcpReq.signal);
  });
  ${registrations(label, more)}
  return server;
}

if (port) serve({ fetch: createMcpHandler(create).fetch, port, hostname: "127.0.0.1" }, () => console.log("Listening"));
else serveStdio(create);
`;

const ADDED_IN_JS = 'server.registerTool("added", {}, () => text(""));';
const inPython = { file: "server.py", program: PYTHON, source: pythonServer, added: "@mcp.tool()\ndef added(): pass" };
const inNode = { file: "server.js", program: process.execPath, added: ADDED_IN_JS };

export const SERVERS = {
  "Python on stdio": inPython,
  "Python over HTTP": { ...inPython, path: "/mcp" },
  "Express with SDK 1.x": { ...inNode, source: expressServer, path: "/api/rpc" },
  "SDK v2 on stdio": { ...inNode, source: v2Server },
  "SDK v2 over HTTP": { ...inNode, source: v2Server, path: "/mcp" },
};

/** A project with one of the servers, and the arguments that put dev in front of it. */
export async function externalProject(name, files = {}) {
  const { file, program, source, added, path } = SERVERS[name];
  const project = createProject({ [file]: source("first"), ...files });
  const port = path && (await freePort());
  const url = path && `http://127.0.0.1:${port}${path}`;
  const command = [program, file, ...(port ? [String(port)] : [])];
  const args = [...(url ? ["--url", url] : []), "--", ...command];
  const save = (label, more) => project.write(file, source(label, more));
  return { project, url, command, args, save, added };
}

export async function devBefore(project, args, env) {
  const dev = await startDev(project.root, args, env);
  onTestFinished(() => dev.stop());
  return dev;
}
