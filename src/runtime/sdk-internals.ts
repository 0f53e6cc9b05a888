// The only file that reads the SDK's private fields. Version 1.x has no middleware, and neither version shows what is
// registered with a server.
import type {
  CacheHint,
  McpServer,
  RegisteredResource,
  RegisteredResourceTemplate,
} from "@modelcontextprotocol/server";
import type { Handler, Middleware } from "./layer.ts";

type Callback = (...args: unknown[]) => unknown;

interface RegisteredTool {
  _meta?: Record<string, unknown>;
  /** What v2 calls. */
  executor?: Callback;
  /** What 1.x calls. */
  handler: Callback | object;
}

interface Internals {
  server: { _requestHandlers: Map<string, unknown>; _cacheHints?: Record<string, CacheHint> };
  _registeredTools: Record<string, RegisteredTool>;
  _registeredResources: Record<string, RegisteredResource>;
  _registeredResourceTemplates: Record<string, RegisteredResourceTemplate>;
}

const internals = (server: McpServer): Internals => server as unknown as Internals;

function handlerOf<Answer>(server: McpServer, method: string): Handler<Answer> | undefined {
  return internals(server).server._requestHandlers.get(method) as Handler<Answer> | undefined;
}

/** What 1.x has in place of middleware. The last one added runs first. */
export function intercept<Answer>(server: McpServer, method: string, middleware: Middleware<Answer>): void {
  const next = handlerOf<Answer>(server, method);
  if (!next) return;
  const handler: Handler<Answer> = (request, ctx) =>
    middleware({ ...request, params: request.params ?? {} }, ctx, next);
  internals(server).server._requestHandlers.set(method, handler);
}

export function registeredTool(server: McpServer, name: string): RegisteredTool | undefined {
  const tools = internals(server)._registeredTools;
  return Object.hasOwn(tools, name) ? tools[name] : undefined;
}

export function registeredResource(server: McpServer, uri: string): RegisteredResource | undefined {
  const resources = internals(server)._registeredResources;
  return Object.hasOwn(resources, uri) ? resources[uri] : undefined;
}

export function registeredTemplates(server: McpServer): RegisteredResourceTemplate[] {
  return Object.values(internals(server)._registeredResourceTemplates);
}

/** The SDK applies `cacheHints` inside its handlers, so not to what middleware answers. */
export function cacheHintOf(server: McpServer, method: string): CacheHint | undefined {
  return internals(server).server._cacheHints?.[method];
}

const observed = new WeakSet<RegisteredTool>();

/** Wraps a tool's own code, whose errors and raw result the SDK tidies away before middleware sees them. */
export function observeTool(tool: RegisteredTool, observe: (run: () => unknown) => Promise<unknown>): void {
  const key = tool.executor ? "executor" : "handler";
  const original = tool[key];
  if (observed.has(tool) || typeof original !== "function") return;
  observed.add(tool);
  tool[key] = (...args: unknown[]) => observe(() => original(...args));
}
