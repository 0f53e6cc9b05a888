import { once } from "node:events";
import { createServer, request } from "node:http";
import { afterAll } from "vitest";

export const MCP_HEADERS = { "content-type": "application/json", accept: "application/json, text/event-stream" };

export const rpc = (method, params = {}) => ({ jsonrpc: "2.0", id: 1, method, params });
export const toolCall = (name, args = {}) => rpc("tools/call", { name, arguments: args });

/** One plain HTTP exchange. Unlike fetch, it can set Host, and it leaves a compressed reply as it is. */
export async function send(url, body, headers = {}, method = body === undefined ? "GET" : "POST") {
  const outgoing = request(url, { method, headers: { ...MCP_HEADERS, ...headers } });
  outgoing.end(typeof body === "object" ? JSON.stringify(body) : body);
  const [reply] = await once(outgoing, "response");
  outgoing.on("error", () => {});
  const bytes = Buffer.concat(await reply.toArray());
  return {
    status: reply.statusCode,
    headers: reply.headers,
    bytes,
    text: String(bytes),
    json: () => JSON.parse(bytes),
  };
}

const servers = [];
afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
});

/** A server on loopback for this test file. Gives its origin. */
export async function serve(listener) {
  const server = createServer(listener);
  servers.push(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

/** The JSON lines that a built server has logged. */
export const logOf = ({ stderr }) =>
  stderr
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
