import type { ListName } from "../app-status.ts";

/** A JSON-RPC message, as far as the front door looks into one. */
export interface Rpc {
  jsonrpc?: "2.0";
  id?: string | number;
  method?: string;
  params?: Record<string, unknown> & { _meta?: Record<string, unknown> };
  result?: unknown;
  error?: { code: number; message: string };
}

export const LISTEN = "subscriptions/listen";

/**
 * The `list_changed` notification for a client. A 2025-era client gets them all. A newer one gets those that its
 * `subscriptions/listen` request asked for.
 */
export function listChanged(list: ListName, listen?: Rpc): Rpc | undefined {
  const notification = { jsonrpc: "2.0", method: `notifications/${list}/list_changed` } as const;
  if (!listen) return notification;
  const wanted = listen.params?.notifications as Record<string, unknown> | undefined;
  if (wanted?.[`${list}ListChanged`] !== true) return undefined;
  return { ...notification, params: { _meta: { "io.modelcontextprotocol/subscriptionId": listen.id } } };
}

/** Whether a request may be sent again after its worker died: only a tool call can have had an effect. */
export function isRepeatable({ method }: Rpc): boolean {
  return /^(initialize|ping|server\/discover|resources\/read|.*\/list)$/.test(method ?? "");
}

export function interrupted(id: Rpc["id"]): Rpc {
  const message =
    "The server's process ended during this call, which was not sent again. The terminal of mcp-app dev shows why.";
  return { jsonrpc: "2.0", id, error: { code: -32603, message } };
}

export function parseRpc(text: string): Rpc | undefined {
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return undefined;
  }
}
