import type { ResultTypeMap, Tool } from "@modelcontextprotocol/client";
import { isReadOnly } from "../../../host/tools.ts";
import { Connection, type Target } from "../../../mcp-client/connection.ts";
import type { Params, RequestOptions, ServerMethod } from "../../../mcp-client/requests.ts";

/** The connection that widgets get during a check: nobody has agreed to a change, so they can make none. */
export class GuardedConnection extends Connection {
  /** The names of the tools that widgets asked for in vain. */
  readonly withheld = new Set<string>();
  readonly #guarded: string[];

  constructor(target: Target, tools: Tool[]) {
    super(target);
    this.#guarded = tools.filter((tool) => !isReadOnly(tool)).map(({ name }) => name);
  }

  override async request<Method extends ServerMethod>(
    method: Method,
    params: Params = {},
    options: RequestOptions = {},
  ) {
    const name = String(params.name);
    if (method !== "tools/call" || !this.#guarded.includes(name)) return super.request(method, params, options);
    this.withheld.add(name);
    const content = [{ type: "text", text: `mcp-app check doesn't call ${name}, as it is not marked read-only.` }];
    return { content, isError: true } as ResultTypeMap[Method];
  }
}
