import { CLIENT_CAPABILITIES_META_KEY, type McpServer, type ServerContext } from "@modelcontextprotocol/server";
import { capabilitiesSupportApps } from "../rules/constants.ts";
import type { AppContext } from "./define-tool.ts";

export function appContext(server: McpServer, ctx: ServerContext): AppContext {
  const envelope = ctx.mcpReq?.envelope as Record<string, unknown> | undefined;
  const capabilities = envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? server.server.getClientCapabilities();
  return { ...ctx, supportsApps: capabilities === undefined ? undefined : capabilitiesSupportApps(capabilities) };
}
