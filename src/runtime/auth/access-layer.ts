import { INVALID_REQUEST, ProtocolError, type ServerContext, type Tool } from "@modelcontextprotocol/server";
import { resourceUriOf } from "../../diagnostics/rules/tool-rules.ts";
import type { Handler, Layer, McpRequest } from "../mcp/layer.ts";
import { type AccessRules, denialOf } from "./access-rules.ts";
import { withSecuritySchemes } from "./chatgpt-auth.ts";
import type { Access, Identity } from "./settings.ts";

/** Enforces roles and scopes on whatever transport. */
export function accessLayer(rules: AccessRules, identity: Identity | undefined): Layer {
  async function enforce<Answer>(request: McpRequest, ctx: ServerContext, next: Handler<Answer>): Promise<Answer> {
    const denial = denialOf(rules.ofRequest(request.method, request.params), identity);
    if (denial) throw new ProtocolError(INVALID_REQUEST, denial.message);
    return next(request, ctx);
  }

  function withScopes(tool: Tool): Tool {
    if (!rules.baseScopes) return tool;
    const own = rules.ofTool(tool.name)?.scopes ?? [];
    const ofWidget = rules.ofResource(resourceUriOf(tool))?.scopes ?? [];
    return withSecuritySchemes(tool, [...new Set([...rules.baseScopes, ...own, ...ofWidget])]);
  }

  // What lacks only a scope stays listed: using it is how a host learns to ask the user for that scope.
  const isListed = (access: Access | undefined): boolean => !denialOf({ roles: access?.roles }, identity);
  return {
    "tools/call": enforce,
    "resources/read": enforce,
    async "tools/list"(request, ctx, next) {
      const result = await next(request, ctx);
      return { ...result, tools: result.tools.filter(({ name }) => isListed(rules.ofTool(name))).map(withScopes) };
    },
    async "resources/list"(request, ctx, next) {
      const result = await next(request, ctx);
      return { ...result, resources: result.resources.filter(({ uri }) => isListed(rules.ofResource(uri))) };
    },
  };
}
