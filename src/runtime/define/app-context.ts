import { CLIENT_CAPABILITIES_META_KEY, type McpServer, type ServerContext } from "@modelcontextprotocol/server";
import { capabilitiesSupportApps } from "../../protocol/constants.ts";
import type { Identity } from "../auth/settings.ts";
import type { AppContext } from "./define-tool.ts";

export function appContext(server: McpServer, ctx: ServerContext): AppContext {
  const envelope = ctx.mcpReq?.envelope as Record<string, unknown> | undefined;
  const capabilities = envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? server.server.getClientCapabilities();
  return { ...ctx, supportsApps: capabilities === undefined ? undefined : capabilitiesSupportApps(capabilities) };
}

/** Middleware has no wildcard. These are the methods that reach a user's code. */
const USER_METHODS = [
  ...["tools/list", "tools/call", "prompts/list", "prompts/get", "completion/complete"],
  ...["resources/list", "resources/templates/list", "resources/read", "resources/subscribe", "resources/unsubscribe"],
];

/** Call before the user adds middleware: the first one added is the outermost, so theirs then sees the caller too. */
export function provideIdentity({ server }: McpServer, identity: Identity): void {
  for (const method of USER_METHODS) {
    server.use(method, (request, ctx, next) => next(request, { ...ctx, identity } as AppContext));
  }
}
