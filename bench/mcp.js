// A bare MCP client: on two cores, the SDK's own would be much of what is measured.
import { Agent, request } from "node:http";

const MODERN = "2026-07-28";
const agent = new Agent({ keepAlive: true });

export function prepare(method, params = {}, era = "legacy") {
  const headers = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    "mcp-protocol-version": "2025-11-25",
  };
  if (era === "legacy") return { headers, body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }) };
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": MODERN,
    "io.modelcontextprotocol/clientInfo": { name: "bench", version: "1" },
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  return {
    headers: { ...headers, "mcp-protocol-version": MODERN, "mcp-method": method, "mcp-name": params.name },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } }),
  };
}

export function send(origin, { headers, body }) {
  return new Promise((resolve, reject) => {
    const outgoing = request(`${origin}/mcp`, { method: "POST", headers, agent }, (response) => {
      let text = "";
      response
        .setEncoding("utf8")
        .on("data", (chunk) => (text += chunk))
        .on("end", () => resolve(text));
    });
    outgoing.on("error", reject).end(body);
  }).then((text) => {
    const { result } = JSON.parse(text.startsWith("{") ? text : /^data: (.+)$/m.exec(text)[1]);
    if (!result) throw new Error(text);
    return result;
  });
}

export const ask = (origin, method, params) => send(origin, prepare(method, params));

export const CALL = { name: "pick_contact", arguments: {} };

/** The label in a call's result, once the result has been seen to be whole. */
export function labelOf(result) {
  if (result.structuredContent?.contacts?.[19]?.name !== "Contact 19")
    throw new Error(`A wrong result: ${JSON.stringify(result)}`);
  return result.content[0].text;
}

/** Calls a second over 16 connections, with every answer checked. */
export async function throughput(origin, era, ms) {
  const call = prepare("tools/call", CALL, era);
  const started = performance.now();
  let calls = 0;
  const connection = async () => {
    for (; performance.now() - started < ms; calls++) labelOf(await send(origin, call));
  };
  await Promise.all(Array.from({ length: 16 }, connection));
  return (calls * 1000) / (performance.now() - started);
}
