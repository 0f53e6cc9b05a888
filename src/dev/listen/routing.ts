// Shared by dev's HTTP server and the one behind the tunnel.
import type { IncomingMessage, ServerResponse } from "node:http";
import { preflightHeaders, sharingHeaders } from "../../runtime/http/cors.ts";
import type { Terminal } from "../status/terminal.ts";
import type { HttpEndpoint } from "./http-endpoint.ts";

/** Anyone can send a made-up Host, so what we store and print is limited. */
const MAX_REFUSALS_SHOWN = 100;
const MAX_REFUSAL_CHARACTERS = 600;

export function isMcpRoute(url = ""): boolean {
  return /^\/(mcp\/?($|\?)|\.well-known\/oauth-)/.test(url);
}

/** Prints each refusal once. A browser hides the answer from the page, so this is the only place where it shows. */
export function createRefusalLogger(terminal: Terminal): (message: string) => void {
  const shown = new Set<string>();
  return (message) => {
    const text = message.slice(0, MAX_REFUSAL_CHARACTERS);
    if (shown.has(text) || shown.size >= MAX_REFUSALS_SHOWN) return;
    shown.add(text);
    terminal.log("request", text, "warn");
  };
}

/** Serves an MCP request that has passed the guard. A web page gets CORS headers, but can't act as a test user. */
export async function serveMcp(
  endpoint: HttpEndpoint,
  req: IncomingMessage,
  res: ServerResponse,
  testUser?: string,
): Promise<void> {
  const { origin, "access-control-request-headers": requestedHeaders } = req.headers;
  if (origin === undefined) return endpoint.handle(req, res, testUser);
  for (const [name, value] of sharingHeaders(origin)) res.setHeader(name, value);
  res.setHeader("vary", "origin");
  // Answered here, so that the page can read the error of an app that doesn't start.
  if (req.method === "OPTIONS") return void res.writeHead(204, preflightHeaders(requestedHeaders)).end();
  return endpoint.handle(req, res);
}
