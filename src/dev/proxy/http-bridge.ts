import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { PLAIN_HEADER } from "../../rules/live-protocol.ts";
import type { ListName } from "../app-status.ts";
import type { DevSession } from "../session.ts";
import type { HttpRequest } from "../upstream/worker/messages.ts";
import { forward } from "./forward.ts";
import { type Caller, callerOf } from "./host-watch.ts";
import { interrupted, LISTEN, listChanged, parseRpc, type Rpc } from "./notifications.ts";

/** The worker applies the app's own, lower limit. This one only bounds what the front door holds. */
const MAX_BODY_BYTES = 64 * 1024 * 1024;
const KEEP_ALIVE_MS = 15_000;
const SESSION_HEADER = "mcp-session-id";
const STREAM_HEADERS = { "content-type": "text/event-stream", "cache-control": "no-store" };

const event = (message: Rpc): string => `event: message\ndata: ${JSON.stringify(message)}\n\n`;

/** The id itself says who the client is, so that a session outlives dev. */
function newSessionId({ name = "", supportsApps }: Caller = {}): string {
  return `${supportsApps ? "apps" : "text"}-${randomUUID()}.${Buffer.from(String(name).slice(0, 80)).toString("base64url")}`;
}

function callerOfSession(id: string): Caller {
  const name = Buffer.from(id.split(".")[1] ?? "", "base64url").toString();
  return { name: name || undefined, supportsApps: id.startsWith("apps-") };
}

async function readBody(req: IncomingMessage): Promise<Buffer<ArrayBuffer> | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of req.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (Math.max(size, Number(req.headers["content-length"] ?? 0)) > MAX_BODY_BYTES) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/**
 * The front door's side of `/mcp`. Workers are stateless and come and go, so all that must outlast one is kept here:
 * notification streams, and which 2025-era call a cancellation means. A session id holds no state, and so outlives dev.
 */
export class HttpBridge {
  readonly #session: DevSession;
  readonly #isMetered: boolean;
  readonly #calls = new Map<string, () => void>();

  /** Rate limits don't apply to a bridge that only our own checks and tests use. */
  constructor(session: DevSession, isMetered = true) {
    this.#session = session;
    this.#isMetered = isMetered;
  }

  async handle(req: IncomingMessage, res: ServerResponse): Promise<void> {
    const { method = "GET" } = req;
    const body = method === "GET" || method === "HEAD" ? undefined : await readBody(req);
    if (method === "POST" && !body) return void res.writeHead(413, { connection: "close" }).end();
    const sessionId = req.headers[SESSION_HEADER]?.toString();
    const message = (body && parseRpc(body.toString())) || {};
    const caller = callerOf(message) ?? (sessionId ? callerOfSession(sessionId) : undefined);
    const plain = req.headers[PLAIN_HEADER] === "1";
    if (this.#isMetered && !plain) this.#session.hosts.observe(message, caller);
    const request: HttpRequest = {
      method,
      url: `http://${req.headers.host}${req.url}`,
      headers: Object.entries(req.headersDistinct).flatMap(([name, values = []]) =>
        values.map((value): [string, string] => [name, value]),
      ),
      body,
      plain,
      remoteAddress: this.#isMetered && !plain ? req.socket.remoteAddress : undefined,
      supportsApps: caller?.supportsApps,
    };
    res.setHeader("cache-control", "no-store");

    if (sessionId && method === "DELETE") return void res.end();
    if (sessionId && method === "GET") return this.#openLegacyStream(request, res);
    if (sessionId && message.method === "notifications/cancelled")
      this.#calls.get(`${sessionId} ${message.params?.requestId}`)?.();
    if (message.method === "initialize") res.setHeader(SESSION_HEADER, newSessionId(caller));
    this.#relay(
      request,
      message,
      res,
      sessionId && message.method === "tools/call" ? `${sessionId} ${message.id}` : undefined,
    );
  }

  #relay(request: HttpRequest, message: Rpc, res: ServerResponse, callKey: string | undefined): void {
    const abort = forward(this.#session, request, message, (part) => {
      if (!part) {
        if (res.headersSent) res.end(event(interrupted(message.id)));
        else res.setHeader("content-type", "application/json").end(JSON.stringify(interrupted(message.id)));
        return;
      }
      if (part.head && !res.headersSent) res.writeHead(part.head.status, Object.fromEntries(part.head.headers));
      if (part.done) res.end(part.chunk);
      else if (part.chunk) res.write(part.chunk);
      // The worker has checked and acknowledged the subscription. From here on it is ours.
      if (message.method === LISTEN && part.chunk && !part.done) {
        abort();
        this.#stream(res, message);
      }
    });
    res.once("close", () => {
      abort();
      if (callKey) this.#calls.delete(callKey);
    });
    if (callKey) this.#calls.set(callKey, () => (res.headersSent ? res : res.writeHead(200, STREAM_HEADERS)).end());
  }

  /** A ping with the same headers first shows whether the app's auth lets this client in. */
  #openLegacyStream(request: HttpRequest, res: ServerResponse): void {
    const ping: Rpc = { jsonrpc: "2.0", id: 0, method: "ping" };
    const headers = {
      ...Object.fromEntries(request.headers),
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    };
    const probe = {
      ...request,
      method: "POST",
      headers: Object.entries(headers),
      body: Buffer.from(JSON.stringify(ping)),
    };
    const abort = forward(this.#session, probe, ping, (part) => {
      if (res.headersSent) return;
      if (part?.head?.status !== 200)
        return void res
          .writeHead(part?.head?.status ?? 502, Object.fromEntries(part?.head?.headers ?? []))
          .end(part?.chunk);
      res
        .writeHead(200, {
          ...Object.fromEntries(part.head.headers.filter(([name]) => name.startsWith("access-control"))),
          ...STREAM_HEADERS,
        })
        .write(": open\n\n");
      this.#stream(res);
    });
    res.once("close", abort);
  }

  #stream(res: ServerResponse, listen?: Rpc): void {
    const notify = (list: ListName): void => {
      const notification = listChanged(list, listen);
      if (notification) res.write(event(notification));
    };
    const timer = setInterval(() => res.write(": keep-alive\n\n"), KEEP_ALIVE_MS);
    this.#session.status.on("list-changed", notify);
    res.once("close", () => {
      clearInterval(timer);
      this.#session.status.off("list-changed", notify);
    });
  }
}
