// The runtime adds to servers that users made with either SDK. Version 1.x has no middleware, and neither version
// shows its registrations, so this file, and no other, reads the private fields that the two have in common.
import type { McpServer, Resource, ServerContext } from "@modelcontextprotocol/server";

export interface McpRequest {
  method: string;
  params: Record<string, unknown>;
}

export type Handler<Result, Context = ServerContext> = (request: McpRequest, ctx: Context) => Promise<Result>;

type Callback = (...args: unknown[]) => unknown;

interface RegisteredTool {
  _meta?: Record<string, unknown>;
  /** What v2 calls. */
  executor?: Callback;
  /** What 1.x calls. */
  handler: Callback | object;
}

interface RegisteredResource {
  metadata?: Partial<Resource>;
  readCallback: Callback;
}

interface Internals {
  server: { _requestHandlers: Map<string, Handler<unknown>> };
  _registeredTools: Record<string, RegisteredTool>;
  _registeredResources: Record<string, RegisteredResource>;
  setToolRequestHandlers(): void;
  setResourceRequestHandlers(): void;
}

const internals = (server: McpServer): Internals => server as unknown as Internals;

export function isMcpServer(value: unknown): value is McpServer {
  const candidate = value as Partial<Internals> | undefined;
  return candidate?.server?._requestHandlers instanceof Map && candidate._registeredTools !== undefined;
}

/** Makes sure that the server answers the tool and resource methods, unless the user's own handlers do already. */
export function ensureHandlers(server: McpServer): void {
  if (!handlerOf(server, "tools/list") && !handlerOf(server, "tools/call")) internals(server).setToolRequestHandlers();
  if (!["resources/list", "resources/read", "resources/templates/list"].some((method) => handlerOf(server, method))) {
    internals(server).setResourceRequestHandlers();
  }
}

export function handlerOf<Result>(server: McpServer, method: string): Handler<Result> | undefined {
  return internals(server).server._requestHandlers.get(method) as Handler<Result> | undefined;
}

/** Puts `middleware` in front of the server's handler for a method. The last one added runs first. */
export function intercept<Result>(
  server: McpServer,
  method: string,
  middleware: (request: McpRequest, ctx: ServerContext, next: Handler<Result>) => Promise<Result>,
): void {
  const next = handlerOf<Result>(server, method);
  if (!next) return;
  internals(server).server._requestHandlers.set(method, (request, ctx) =>
    middleware({ ...request, params: request.params ?? {} }, ctx, next),
  );
}

export function registeredTool(server: McpServer, name: string): RegisteredTool | undefined {
  const tools = internals(server)._registeredTools;
  return Object.hasOwn(tools, name) ? tools[name] : undefined;
}

export function registeredResource(server: McpServer, uri: string): RegisteredResource | undefined {
  const resources = internals(server)._registeredResources;
  return Object.hasOwn(resources, uri) ? resources[uri] : undefined;
}

const observed = new WeakSet<RegisteredTool>();

/** Wraps a tool's own code, whose errors and raw result the SDK would otherwise tidy away. */
export function observeTool(tool: RegisteredTool, observe: (run: () => unknown) => Promise<unknown>): void {
  const key = tool.executor ? "executor" : "handler";
  const original = tool[key];
  if (observed.has(tool) || typeof original !== "function") return;
  observed.add(tool);
  tool[key] = (...args: unknown[]) => observe(() => original(...args));
}

/** The request's abort signal, which the two SDKs keep in different places. */
export function signalOf(ctx: ServerContext): AbortSignal {
  return ctx.mcpReq?.signal ?? (ctx as unknown as { signal: AbortSignal }).signal;
}
