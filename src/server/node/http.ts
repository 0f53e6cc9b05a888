import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import {
  hostHeaderValidationResponse,
  localhostAllowedHostnames,
  originValidationResponse,
} from "@modelcontextprotocol/server";
import { createMcpEndpoint } from "../mcp-endpoint.ts";
import type { Runtime } from "../runtime.ts";
import { SetupError } from "../setup-error.ts";

export async function serveOverHttp(runtime: Runtime): Promise<void> {
  const { PORT = "3000", HOST = "127.0.0.1", ALLOWED_HOSTS = "" } = process.env;
  const allowed = [...localhostAllowedHostnames(), ...ALLOWED_HOSTS.split(",").map((name) => name.trim())];
  const endpoint = createMcpEndpoint(runtime);
  const server = createServer(
    getRequestListener((request) => {
      const { pathname } = new URL(request.url);
      if (pathname === "/healthz") return Response.json({ status: "ok" });
      if (pathname !== "/mcp") return new Response("Not found. The MCP endpoint is /mcp.", { status: 404 });
      return (
        hostHeaderValidationResponse(request, allowed) ??
        originValidationResponse(request, allowed) ??
        endpoint.fetch(request)
      );
    }),
  );
  try {
    await once(server.listen(Number(PORT), HOST), "listening");
  } catch (error) {
    throw new SetupError(`Cannot listen on ${HOST}:${PORT} (${(error as Error).message}). Check PORT and HOST.`);
  }
  console.log(`Listening on http://${HOST}:${(server.address() as AddressInfo).port}/mcp`);
}
