// A user's server comes from either version of the SDK, and from any copy of it.
import { McpServer } from "@modelcontextprotocol/server";
import type { Layer } from "../mcp/layer.ts";
import { intercept } from "./sdk-internals.ts";

export function isMcpServer(value: unknown): value is McpServer {
  return typeof (value as Partial<McpServer> | undefined)?.registerResource === "function";
}

export function isV2(server: McpServer): boolean {
  return typeof server.server.use === "function";
}

/** The SDK's entry points go by `instanceof`, which a server fails if a package made it with another copy of the SDK. */
export function asOwnClass(server: McpServer): McpServer {
  const isOwn: boolean = server instanceof McpServer;
  if (isOwn || !isV2(server)) return server;
  return new Proxy(server, {
    getPrototypeOf: () => McpServer.prototype,
    get(target, key): unknown {
      const value = Reflect.get(target, key);
      return typeof value === "function" ? value.bind(target) : value;
    },
  });
}

function answersAny({ server }: McpServer, methods: string[]): boolean {
  try {
    for (const method of methods) server.assertCanSetRequestHandler(method);
    return false;
  } catch {
    return true;
  }
}

/** The SDK answers the tool and resource methods only once it has had a tool and a resource. */
export function ensureHandlers(server: McpServer): void {
  // Asking costs an exception, which nearly every call would pay. In v2 the capability comes with its handlers.
  const declaresTools = isV2(server) && server.server.getCapabilities().tools;
  if (!declaresTools && !answersAny(server, ["tools/list", "tools/call"])) {
    server.registerTool("placeholder", {}, () => ({ content: [] })).remove();
  }
  if (!answersAny(server, ["resources/list", "resources/read", "resources/templates/list"])) {
    server.registerResource("placeholder", "ui://placeholder", {}, () => ({ contents: [] })).remove();
  }
}

/** The first layer is the outermost. The user's own middleware, which is there already, is outside them all. */
export function addLayers(server: McpServer, layers: Layer[]): void {
  const entries = layers.flatMap((layer) => Object.entries(layer));
  if (isV2(server)) {
    for (const [method, middleware] of entries) {
      server.server.use(method, (request, ctx, next) => middleware({ params: {}, ...request }, ctx, next));
    }
  } else {
    for (const [method, middleware] of entries.reverse()) intercept(server, method, middleware);
  }
}
