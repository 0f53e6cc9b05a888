import { createParser } from "eventsource-parser";
import type { PageOptions } from "../../dev/pages.ts";
import { forward } from "../../dev/proxy/forward.ts";
import { interrupted, parseRpc, type Rpc } from "../../dev/proxy/notifications.ts";
import type { DevSession } from "../../dev/session.ts";
import { isVisibleTo, type WireTool } from "../../rules/tool-rules.ts";

interface AskOptions {
  signal?: AbortSignal;
  onNotification?(message: Rpc): void;
  /** Applies tool visibility, as a host does to a widget's calls. */
  asWidget?: boolean;
}

/** Sends one request to the user's app, as a 2025-era client: every kind of server answers those. */
export async function askApp(
  session: DevSession,
  page: PageOptions,
  message: Rpc,
  { signal, onNotification, asWidget }: AskOptions = {},
): Promise<Rpc> {
  const failure = (text: string): Rpc => ({ jsonrpc: "2.0", id: message.id, error: { code: -32000, message: text } });
  if (asWidget && message.method === "tools/call") {
    const listed = await askApp(session, page, { jsonrpc: "2.0", id: 0, method: "tools/list" });
    const tool = (listed.result as { tools: WireTool[] } | undefined)?.tools.find(
      ({ name }) => name === message.params?.name,
    );
    if (tool && !isVisibleTo(tool, "app"))
      return failure(`Hosts refuse a widget's call to ${tool.name}: its visibility lacks "app".`);
  }
  const headers = Object.entries({
    ...page.headers,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  });
  const request = {
    method: "POST",
    url: `${page.origin}/mcp`,
    headers,
    body: Buffer.from(JSON.stringify(message)),
    plain: true,
  };
  return new Promise((resolve) => {
    const accept = (reply: Rpc | undefined): void =>
      reply?.method ? onNotification?.(reply) : reply && resolve({ ...reply, id: message.id });
    const events = createParser({ onEvent: ({ data }) => accept(parseRpc(data)) });
    const decoder = new TextDecoder();
    const abort = forward(session, request, message, (part) => {
      if (!part) return resolve(interrupted(message.id));
      const text = decoder.decode(part.chunk, { stream: true });
      if (part.head?.status === 401)
        resolve(failure('The app wants a token. Start dev with --header "Authorization: Bearer TOKEN".'));
      else if (part.head && !parseRpc(text)?.jsonrpc && part.done)
        resolve(failure(`The app answered ${part.head.status}: ${text}`));
      else if (part.head && part.done) accept(parseRpc(text));
      else events.feed(text);
    });
    signal?.addEventListener("abort", () => {
      abort();
      resolve(failure("Cancelled."));
    });
  });
}
