import type { WireResource } from "../../diagnostics/metadata/resource.ts";
import type { WireTool } from "../../diagnostics/metadata/tool.ts";
import { deadline } from "../../protocol/deadline.ts";
import { Client, ownEnvelope } from "../mcp/client.ts";
import type { Fields } from "../mcp/messages.ts";
import { internalRequest, withMessage } from "../mcp/request.ts";
import { bufferResponse } from "../mcp/response.ts";
import { type RunningServer, ServerError } from "./upstream.ts";

const DEADLINE_MS = deadline("lists", 5000);
const MAX_PAGES = 20;

export interface Lists {
  tools: WireTool[];
  resources: WireResource[];
  prompts: unknown[];
}

/** Fetches an external server's lists. Undefined if it refuses, as when it needs a token. */
export async function fetchLists(
  server: RunningServer,
  headers: Record<string, string>,
): Promise<Lists | ServerError | undefined> {
  const done = new AbortController();
  const timer = setTimeout(() => done.abort(), DEADLINE_MS);
  const client = Client.synthetic({ supportsApps: true });
  const request = internalRequest({ via: "stdio", client, headers, signal: done.signal });

  async function list(method: string, key: string, _meta: Fields["_meta"]): Promise<unknown[] | undefined> {
    const items: unknown[] = [];
    let cursor: unknown;
    for (let page = 0; page === 0 || (cursor && page < MAX_PAGES); page++) {
      const base = _meta ? { ...request, client: undefined } : request;
      const response = await server.send(
        withMessage(base, { jsonrpc: "2.0", id: page, method, params: { cursor, _meta } }),
      );
      const result = (await bufferResponse(response)).answer?.result;
      // A server may fail on a list that it lacks, and still serve its tools.
      if (response.status >= 500 && key === "tools")
        throw new ServerError(
          `It runs, but answers ${method} with HTTP ${response.status}. Its own output should say why.`,
        );
      if (!Array.isArray(result?.[key])) return undefined;
      items.push(...result[key]);
      cursor = result.nextCursor;
    }
    return items;
  }

  async function listAll(_meta?: Fields["_meta"]): Promise<Lists | undefined> {
    const tools = await list("tools/list", "tools", _meta);
    if (!tools) return undefined;
    const resources = (await list("resources/list", "resources", _meta)) ?? [];
    const prompts = (await list("prompts/list", "prompts", _meta)) ?? [];
    return { tools, resources, prompts } as Lists;
  }

  try {
    return (await listAll()) ?? (await listAll(ownEnvelope()));
  } catch (error) {
    return error instanceof ServerError ? error : undefined;
  } finally {
    await server.send({ ...request, method: "DELETE" }).catch(() => {});
    clearTimeout(timer);
    done.abort();
  }
}
