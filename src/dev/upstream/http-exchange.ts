import { once } from "node:events";
import { type Agent, request as httpRequest, type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import { type Reply, splitEvents } from "../mcp/reply.ts";
import type { McpRequest } from "../mcp/request.ts";
import { Undelivered } from "./upstream.ts";

const OF_ONE_CONNECTION = /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect)$/;

export function endToEndHeaders(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(
    Object.entries(headers).filter(([name, value]) => value !== undefined && !OF_ONE_CONNECTION.test(name)),
  );
}

/** Dev reads MCP's bodies, and may change them. */
function passedOn(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return endToEndHeaders({ ...headers, "content-length": undefined, "accept-encoding": undefined });
}

/** One request over HTTP. Without an agent it has a connection of its own, which cannot be closing as it is used. */
export async function httpExchange(url: URL, request: McpRequest, agent: Agent | false = false): Promise<Reply> {
  const { method, signal, body } = request;
  const open = url.protocol === "https:" ? (await import("node:https")).request : httpRequest;
  const outgoing = open(url, { method, headers: passedOn(request.headers), signal, agent });
  let incoming: IncomingMessage;
  try {
    [incoming] = await once(outgoing.on("error", () => {}).end(body), "response");
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    throw /^(ECONNREFUSED|ENOTFOUND|EHOSTUNREACH)$/.test(code) ? new Undelivered(code) : error;
  }
  const head = { status: incoming.statusCode ?? 502, headers: passedOn(incoming.headers) };
  if (incoming.headers["content-type"]?.startsWith("text/event-stream"))
    return { ...head, events: splitEvents(incoming) };
  return { ...head, body: Buffer.concat(await incoming.toArray()) };
}
