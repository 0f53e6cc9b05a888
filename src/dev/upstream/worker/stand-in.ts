import { McpServer } from "@modelcontextprotocol/server";
import type { AppFactory } from "../../../runtime/app-definition.ts";

function refuse(): never {
  throw new Error("The server doesn't start. The terminal of mcp-app dev shows why; it recovers on the next save.");
}

/**
 * Serves while no version of the user's server has ever loaded. Nothing is known of their auth settings then, so it
 * gives away no widget and no source.
 */
export const standIn: AppFactory = () => {
  const listChanged = { listChanged: true };
  const mcp = new McpServer({ name: "mcp-app dev", version: "0.0.0" });
  mcp.server.registerCapabilities({ tools: listChanged, resources: listChanged, prompts: listChanged });
  mcp.server.setRequestHandler("tools/list", () => ({ tools: [] }));
  mcp.server.setRequestHandler("prompts/list", () => ({ prompts: [] }));
  mcp.server.setRequestHandler("resources/list", () => ({ resources: [] }));
  mcp.server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [] }));
  mcp.server.setRequestHandler("tools/call", refuse);
  mcp.server.setRequestHandler("resources/read", refuse);
  return mcp;
};
