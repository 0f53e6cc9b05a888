import type { ResultTypeMap, Tool } from "@modelcontextprotocol/client";
import { isLiveRequest } from "../host/call/tools.ts";
import { Connection, type Target } from "../mcp-client/connection.ts";
import type { Params, RequestOptions, ServerMethod } from "../mcp-client/requests.ts";

/** For widgets that run with nobody there to approve their calls. Only a call of an allowed tool reaches the server. */
export class GuardedConnection extends Connection {
  /** The names of the tools whose calls were refused. */
  readonly refused = new Set<string>();
  readonly #allowed: string[];

  constructor(target: Target, allowed: Tool[]) {
    super(target);
    this.#allowed = allowed.map(({ name }) => name);
  }

  override async request<Method extends ServerMethod>(
    method: Method,
    params: Params = {},
    options: RequestOptions = {},
  ) {
    const name = String(params.name);
    if (method !== "tools/call" || this.#allowed.includes(name) || isLiveRequest(method, params))
      return super.request(method, params, options);
    this.refused.add(name);
    const content = [{ type: "text", text: `mcp-app didn't call ${name}, as it is not marked read-only.` }];
    return { content, isError: true } as ResultTypeMap[Method];
  }
}
