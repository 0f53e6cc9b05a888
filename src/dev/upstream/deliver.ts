import { setTimeout as delay } from "node:timers/promises";
import { errorFor, LISTEN, type Rpc } from "../mcp/messages.ts";
import { eventOf, jsonReply, type Reply } from "../mcp/reply.ts";
import type { McpRequest } from "../mcp/request.ts";
import type { Lease } from "./deployment.ts";
import { fallbackReply } from "./fallback-reply.ts";
import type { Supervisor } from "./supervisor.ts";
import { Undelivered } from "./upstream.ts";

const MOST_ATTEMPTS = 3;
/** How long a broken connection may take to show as the end of its server. */
const ENDING_MS = 200;

/** Only a tool call, or what dev doesn't know, can have had an effect. */
function isRepeatable({ method, message }: McpRequest): boolean {
  return (
    method === "GET" || /^(initialize|ping|server\/discover|resources\/read|.*\/list(en)?)$/.test(message.method ?? "")
  );
}

function interrupted(request: Rpc): Rpc {
  const text = "The server's process ended during this call, which was not sent again.";
  return errorFor(request, `${text} The terminal of mcp-app dev shows why.`);
}

async function* whileLeased(request: McpRequest, reply: Reply, lease: Lease): AsyncGenerator<string> {
  try {
    yield* reply.events ?? [];
  } catch {
    if (request.signal.aborted) return;
    lease.release("broken");
    if (request.message.id !== undefined) yield eventOf(interrupted(request.message));
  } finally {
    lease.release();
  }
}

/** A stream that lasts as long as its client does. It keeps no save waiting. */
export function isStanding({ method, path, message }: McpRequest): boolean {
  return message.method === LISTEN || (method === "GET" && path.startsWith("/mcp"));
}

/** Sends a request to the current server, and to the next if that is safe. It never rejects. */
export async function deliver(supervisor: Supervisor, request: McpRequest): Promise<Reply> {
  const { method, params } = request.message;
  const tool = method === "tools/call" ? String(params?.name) : undefined;
  for (let attempt = 1; attempt <= MOST_ATTEMPTS && !request.signal.aborted; attempt++) {
    const lease = await supervisor.acquire(tool);
    if (!lease) return fallbackReply(request, supervisor.source?.isForeign === true);
    const { server, retired } = lease.deployment;
    request.signal.addEventListener("abort", () => lease.release(), { once: true });
    try {
      request.signal.throwIfAborted();
      if (isStanding(request)) {
        lease.release();
        return await server.send({ ...request, signal: AbortSignal.any([request.signal, retired]) });
      }
      const reply = await server.send(request);
      if (reply.events) return { ...reply, events: whileLeased(request, reply, lease) };
      lease.release();
      return reply;
    } catch (error) {
      const wasDelivered = !(error instanceof Undelivered) && !request.signal.aborted;
      lease.release(wasDelivered ? "broken" : undefined);
      if (wasDelivered && !isRepeatable(request)) break;
      await Promise.race([server.ended, delay(ENDING_MS)]);
    }
  }
  return jsonReply(interrupted(request.message));
}
