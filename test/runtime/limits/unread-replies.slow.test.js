import { once } from "node:events";
import { request } from "node:http";
import { connect as connectSocket } from "node:net";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { buildAlone, serverSource } from "../../support/apps.js";
import { startBuilt, startDev } from "../../support/process.js";
import { createProject } from "../../support/project.js";
import { MCP_HEADERS, rpc, send, toolCall } from "./support.js";

const project = createProject({
  "src/server.ts": serverSource(
    `{ name: "reads", handler: () => text(reads) },
     { name: "steps", async handler(_, { mcpReq }) {
         await mcpReq.notify({ method: "notifications/progress", params: { progressToken: 1, progress: 1 } });
         return text("Stepped");
     } }`,
    'widgets: { large: { html: () => (reads++, "x".repeat(1_000_000)) } }',
    "let reads = 0;",
  ),
});
const READS = Array.from({ length: 100 }, (_, id) => ({
  ...rpc("resources/read", { uri: "ui://widgets/large.html" }),
  id,
}));
/** The sockets' own buffers take a few replies. */
const BUFFERED = 40;

const servers = {};
beforeAll(async () => {
  [servers.node, servers.dev] = await Promise.all([buildAlone(project).then(startBuilt), startDev(project.root)]);
});

/** How many reads have run, once the server answers other calls and starts no more of them. */
async function settledReads({ url }, since = -1) {
  const count = async () => Number((await send(url, toolCall("reads"))).json().result.content[0].text);
  await expect.poll(count).toBeGreaterThan(since);
  const counts = [];
  while (counts.length < 10 || counts.at(-10) !== counts.at(-1)) counts.push(await count());
  return counts.at(-1);
}

test.each(["node", "dev"])("in %s, a batch runs no faster than its client reads", async (way) => {
  const outgoing = request(servers[way].url, { method: "POST", headers: MCP_HEADERS }).end(JSON.stringify(READS));
  const [reply] = await once(outgoing, "response");
  expect(await settledReads(servers[way], 0)).toBeLessThan(BUFFERED);
  const text = String(Buffer.concat(await reply.toArray()));
  expect(text.match(/"id":\d+/g)).toEqual(READS.map(({ id }) => `"id":${id}`));
  expect(servers[way].output).not.toMatch(/Warning/);
});

test("so do pipelined requests", async () => {
  const before = await settledReads(servers.node);
  const body = JSON.stringify(READS[0]);
  const headers = Object.entries({ ...MCP_HEADERS, host: "localhost", "content-length": body.length });
  const message = `POST /mcp HTTP/1.1\r\n${headers.map((pair) => `${pair.join(": ")}\r\n`).join("")}\r\n${body}`;
  const socket = connectSocket(new URL(servers.node.url).port, "127.0.0.1");
  onTestFinished(() => socket.destroy());
  socket.write(message.repeat(100));
  expect((await settledReads(servers.node, before)) - before).toBeLessThan(BUFFERED);
  socket.resume();
  expect(await settledReads(servers.node, before + 99)).toBe(before + 100);
});

test("a batch still gets its progress, results and errors, and a malformed one is refused", async () => {
  const { url } = servers.node;
  const notification = { jsonrpc: "2.0", method: "notifications/initialized" };
  const { text } = await send(url, [notification, toolCall("steps"), { ...rpc("nonsense"), id: 2 }]);
  expect(text.match(/(?<=^data: ).*/gm).map((line) => JSON.parse(line))).toMatchObject([
    { method: "notifications/progress" },
    { id: 1, result: { content: [{ text: "Stepped" }] } },
    { id: 2, error: { code: -32601 } },
  ]);
  for (const batch of [[], [READS[0], null], [...READS, rpc("ping")]])
    expect((await send(url, batch)).status).toBe(400);
});
