import {
  INVALID_REQUEST,
  type ListResourcesResult,
  type ListToolsResult,
  type McpServer,
  ProtocolError,
} from "@modelcontextprotocol/server";
import type { AppContext } from "../define-tool.ts";
import { intercept } from "../sdk-internals.ts";
import { type AccessRules, denialOf } from "./access-rules.ts";
import type { Access, Identity } from "./settings.ts";

/** Enforces roles and scopes on whatever transport, and gives handlers the caller's identity. */
export function addAccessLayer(server: McpServer, rules: AccessRules, identity: Identity | undefined): void {
  for (const method of ["tools/call", "resources/read"]) {
    intercept(server, method, async (request, ctx, next) => {
      const denial = denialOf(rules.ofRequest(method, request.params), identity);
      if (denial) throw new ProtocolError(INVALID_REQUEST, denial.message);
      return next(request, { ...ctx, identity } as AppContext);
    });
  }

  // What lacks only a scope stays listed: using it is how a host learns to ask the user for that scope.
  const isListed = (access: Access | undefined): boolean => !denialOf({ roles: access?.roles }, identity);
  intercept<ListToolsResult>(server, "tools/list", async (request, ctx, next) => {
    const result = await next(request, ctx);
    return { ...result, tools: result.tools.filter(({ name }) => isListed(rules.ofTool(name))) };
  });
  intercept<ListResourcesResult>(server, "resources/list", async (request, ctx, next) => {
    const result = await next(request, ctx);
    return { ...result, resources: result.resources.filter(({ uri }) => isListed(rules.ofResource(uri))) };
  });
}
