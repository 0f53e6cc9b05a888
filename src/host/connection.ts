import { AsyncLocalStorage } from "node:async_hooks";
import { EventEmitter } from "node:events";
import {
  type CallToolRequest,
  type Client,
  type Notification,
  ProtocolError,
  type ReadResourceRequest,
  type ResultTypeMap,
  SdkHttpError,
} from "@modelcontextprotocol/client";
import { type ClientOptions, closeClient, openClient, type Target } from "./open-client.ts";
import type { Params, Requester, RequestOptions, ServerMethod } from "./requests.ts";

export type { Target } from "./open-client.ts";

/** Long, because a call may be waiting for a person to fill in a form. */
const CALL_TIMEOUT_MS = 10 * 60_000;

interface Session {
  client: Promise<Client>;
  inFlight: Set<RequestOptions>;
}

const currentRequest = new AsyncLocalStorage<RequestOptions>();

function send(client: Client, method: ServerMethod, params: Params, { signal, onProgress }: RequestOptions) {
  const options = { signal, onprogress: onProgress, cacheMode: "refresh" } as const;
  switch (method) {
    case "tools/call":
      return client.callTool(params as CallToolRequest["params"], { ...options, timeout: CALL_TIMEOUT_MS });
    case "tools/list":
      return client.listTools(params, options);
    case "resources/list":
      return client.listResources(params, options);
    case "resources/templates/list":
      return client.listResourceTemplates(params, options);
    case "resources/read":
      return client.readResource(params as ReadResourceRequest["params"], { ...options, cacheMode: "bypass" });
  }
}

/** A connection to an MCP server of either era. It opens at the first request, and again after it was lost. */
export class Connection extends EventEmitter<{ notification: [Notification]; lost: [] }> implements Requester {
  readonly target: Target;
  readonly #options: ClientOptions;
  /** The sessions that take new requests, by name. */
  readonly #current = new Map<string, Session>();
  readonly #open = new Set<Session>();
  #closed = false;

  constructor(target: Target, options: ClientOptions = {}) {
    super();
    this.target = target;
    this.#options = options;
  }

  /** The official client, for what `request` doesn't cover. */
  client(): Promise<Client> {
    return this.#session("model").client;
  }

  async request<Method extends ServerMethod>(method: Method, params: Params = {}, options: RequestOptions = {}) {
    const attempt = () => this.#attempt(method, params, { ...options }) as Promise<ResultTypeMap[Method]>;
    return attempt().catch((error) => {
      // A restarted server has forgotten the session and ran nothing, so even a tool call is safe to repeat.
      if (error instanceof SdkHttpError && error.status === 404) return attempt();
      throw error;
    });
  }

  /** Makes later requests connect afresh. Those in flight finish first. */
  renew(): void {
    for (const session of this.#current.values()) this.#retire(session);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#current.clear();
    await Promise.all([...this.#open].map((session) => this.#end(session)));
  }

  async #attempt(method: ServerMethod, params: Params, options: RequestOptions): Promise<unknown> {
    const session = this.#session(options.session ?? "model");
    session.inFlight.add(options);
    try {
      const client = await session.client;
      return await currentRequest.run(options, () => send(client, method, params, options));
    } catch (error) {
      if (!(error instanceof ProtocolError) && !options.signal?.aborted && "url" in this.target) this.#lose(session);
      throw error;
    } finally {
      session.inFlight.delete(options);
      if (!this.#isCurrent(session)) this.#retire(session);
    }
  }

  #session(name: string): Session {
    if (this.#closed) throw new Error("The connection is closed.");
    const existing = this.#current.get(name);
    if (existing) return existing;
    const inFlight = new Set<RequestOptions>();
    const options = name === "plain" ? { ...this.#options, apps: false } : this.#options;
    const client = openClient(this.target, options, (opening) => {
      opening.setRequestHandler("elicitation/create", ({ params }) => {
        // On stdio, the older protocol doesn't say which call a question belongs to.
        const known = currentRequest.getStore();
        const asker = known && inFlight.has(known) ? known : [...inFlight].findLast(({ onElicit }) => onElicit);
        return asker?.onElicit?.(params) ?? { action: "decline" };
      });
      opening.fallbackNotificationHandler = async (notification) => void this.emit("notification", notification);
    });
    const session = { client, inFlight };
    client.then(
      (opened) => Object.assign(opened, { onclose: () => this.#lose(session) }),
      () => this.#retire(session),
    );
    this.#current.set(name, session);
    this.#open.add(session);
    return session;
  }

  #isCurrent(session: Session): boolean {
    return [...this.#current.values()].includes(session);
  }

  #lose(session: Session): void {
    if (!this.#isCurrent(session)) return;
    this.#retire(session);
    this.emit("lost");
  }

  #retire(session: Session): void {
    for (const [name, current] of this.#current) if (current === session) this.#current.delete(name);
    if (session.inFlight.size === 0) void this.#end(session);
  }

  async #end(session: Session): Promise<void> {
    await session.client.then(closeClient).catch(() => {});
    this.#open.delete(session);
  }
}

/** Connects now. A server that can't be reached is a UserError with exit code 2. */
export async function connect(target: Target, options?: ClientOptions): Promise<Connection> {
  const connection = new Connection(target, options);
  await connection.client();
  return connection;
}
