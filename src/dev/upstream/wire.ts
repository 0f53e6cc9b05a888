import { once } from "node:events";
import { PassThrough } from "node:stream";
import { Client } from "../mcp/client.ts";
import {
  CANCELLED,
  errorFor,
  isAnswer,
  isRequest,
  METHOD_NOT_FOUND,
  modernVersionOf,
  type Rpc,
  SUBSCRIPTION_KEY,
} from "../mcp/messages.ts";
import { ACCEPTED, eventOf, jsonReply, type Reply, readAnswer, streamReply } from "../mcp/reply.ts";
import { type McpRequest, SESSION_HEADER } from "../mcp/request.ts";
import { Undelivered } from "./upstream.ts";

const INVALID_REQUEST = -32600;
const FOR_EVERYONE = /\/list_changed$|^notifications\/resources\/updated$/;
/** Stands for those who call over HTTP without a handshake. */
const STRANGER = Client.posingAs({ supportsApps: true });

interface Exchange {
  message: Rpc;
  client?: Client;
  events: PassThrough;
}

/**
 * One connection in the manner of stdio, shared by all of dev's clients. The server knows of one client, so it is told
 * the handshake of whoever speaks next.
 */
export class Wire {
  readonly #write: (message: Rpc) => void;
  /** By the ids that they have on the wire, which serve as their progress tokens too. */
  readonly #requests = new Map<unknown, Exchange>();
  readonly #standing = new Set<Exchange>();
  #lastId = 0;
  #turn: Promise<unknown> = Promise.resolve();
  #speaker: Client | undefined;
  #welcome: Rpc | undefined;
  #isClosed = false;

  constructor(write: (message: Rpc) => void) {
    this.#write = write;
  }

  async send(request: McpRequest): Promise<Reply> {
    const { method, path, message, signal } = request;
    const client = request.client ?? STRANGER;
    if (!path.startsWith("/mcp")) return { status: 404, headers: {}, body: "A server on stdio has no such address." };
    if (method === "GET") return this.#openStanding(client, signal);
    // An abort cancels, by the id that the request has here.
    if (method !== "POST" || message.method === CANCELLED) return ACCEPTED;
    if (isAnswer(message)) {
      this.#write(message);
      return ACCEPTED;
    }
    if (!message.method) return jsonReply(errorFor({}, "Send one JSON-RPC message.", INVALID_REQUEST), 400);
    if (message.method === "initialize") return this.#inTurn(() => this.#greet(client, message));

    const events = await this.#inTurn(async () => {
      if (!modernVersionOf(message)) await this.#speakFor(client);
      signal.throwIfAborted();
      return this.#dispatch(message, signal);
    });
    if (!events) return ACCEPTED;
    // Until its first word, the request may still go to another copy.
    await once(events, "readable", { signal });
    return streamReply(events);
  }

  receive(message: Rpc): void {
    const { id, params } = message;
    if (isAnswer(message)) {
      const exchange = this.#requests.get(id);
      this.#requests.delete(id);
      exchange?.events.end(eventOf({ ...message, id: exchange.message.id }));
    } else if (message.method === "notifications/progress") {
      const exchange = this.#requests.get(params?.progressToken);
      const progressToken = exchange?.message.params?._meta?.progressToken;
      exchange?.events.write(eventOf({ ...message, params: { ...params, progressToken } }));
    } else if (params?._meta?.[SUBSCRIPTION_KEY] !== undefined) {
      const exchange = this.#requests.get(params._meta[SUBSCRIPTION_KEY]);
      const _meta = { ...params._meta, [SUBSCRIPTION_KEY]: exchange?.message.id };
      exchange?.events.write(eventOf({ ...message, params: { ...params, _meta } }));
    } else this.#passOn(message);
  }

  close(): void {
    this.#isClosed = true;
    for (const { events } of [...this.#requests.values(), ...this.#standing])
      events.destroy(new Error("It has ended."));
    this.#requests.clear();
  }

  /** Nothing says which request a question or a log line belongs to. The newest call is the likeliest. */
  #passOn(message: Rpc): void {
    const standing = [...this.#standing];
    const newestCall = [...this.#requests.values()].findLast((exchange) => exchange.message.method === "tools/call");
    const addressee = newestCall ?? standing.find(({ client }) => client === this.#speaker);
    const audience = FOR_EVERYONE.test(message.method ?? "") ? standing : [addressee ?? []].flat();
    for (const { events } of audience) events.write(eventOf(message));
    if (audience.length === 0 && isRequest(message))
      this.#write(errorFor(message, "No client is listening.", METHOD_NOT_FOUND));
  }

  #inTurn<Result>(step: () => Promise<Result>): Promise<Result> {
    const result = this.#turn.then(step);
    this.#turn = result.catch(() => {});
    return result;
  }

  async #speakFor(client: Client): Promise<void> {
    if (this.#speaker === client) return;
    try {
      for (const message of client.handshake) await this.#ask(message);
    } catch {
      throw new Undelivered();
    }
    this.#speaker = client;
  }

  async #greet(client: Client, initialize: Rpc): Promise<Reply> {
    const answer = await this.#ask(initialize);
    this.#speaker = client;
    if (answer?.result) this.#welcome = answer;
    // Some servers refuse a second handshake, and go on by their first.
    const reply = jsonReply({ ...(this.#welcome ?? answer), id: initialize.id });
    return { ...reply, headers: { ...reply.headers, [SESSION_HEADER]: client.newSessionId() } };
  }

  async #ask(message: Rpc): Promise<Rpc | undefined> {
    const events = this.#dispatch(message);
    return events && (await readAnswer(streamReply(events))).answer;
  }

  /** Gives the events that will come for a request. A notification has none. */
  #dispatch(message: Rpc, signal?: AbortSignal): PassThrough | undefined {
    if (this.#isClosed) throw new Undelivered();
    if (!isRequest(message)) return void this.#write(message);
    const id = ++this.#lastId;
    const events = newEvents();
    this.#requests.set(id, { message, events });
    signal?.addEventListener("abort", () => {
      if (!this.#requests.delete(id)) return;
      const reason = typeof signal.reason === "string" ? signal.reason : undefined;
      this.#write({ jsonrpc: "2.0", method: CANCELLED, params: { requestId: id, reason } });
      events.end();
    });
    const meta = message.params?._meta;
    const tracked = meta?.progressToken !== undefined && {
      params: { ...message.params, _meta: { ...meta, progressToken: id } },
    };
    this.#write({ ...message, id, ...tracked });
    return events;
  }

  #openStanding(client: Client, signal: AbortSignal): Reply {
    const exchange = { message: {}, client, events: newEvents() };
    this.#standing.add(exchange);
    signal.addEventListener("abort", () => {
      this.#standing.delete(exchange);
      exchange.events.end();
    });
    return streamReply(exchange.events);
  }
}

function newEvents(): PassThrough {
  // Whoever reads them meets the error. Until someone does, it must not be thrown.
  return new PassThrough({ objectMode: true }).on("error", () => {});
}
