import type {
  CallToolResult,
  ListResourcesResult,
  ListToolsResult,
  ReadResourceResult,
  Result,
  ServerContext,
} from "@modelcontextprotocol/server";

export interface McpRequest {
  method: string;
  params: Record<string, unknown>;
}

export type Handler<Answer> = (request: McpRequest, ctx: ServerContext) => Promise<Answer>;
export type Middleware<Answer> = (request: McpRequest, ctx: ServerContext, next: Handler<Answer>) => Promise<Answer>;

/** One thing that the runtime adds to a server, as middleware by method. */
export interface Layer {
  "tools/list"?: Middleware<ListToolsResult>;
  "tools/call"?: Middleware<CallToolResult>;
  "resources/list"?: Middleware<ListResourcesResult>;
  "resources/read"?: Middleware<ReadResourceResult>;
  "prompts/get"?: Middleware<Result>;
}
