import { once } from "node:events";
import { explainSharedServer } from "../../../diagnostics/sdk-errors.ts";
import { explainWrongEndpoint, NO_ROUTE_STATUSES } from "../../../mcp-client/wrong-endpoint.ts";
import type { Client } from "../../mcp/client.ts";
import { isRpcRequest, parseRpc, type Rpc } from "../../mcp/messages.ts";
import { type ProxyRequest, SESSION_HEADER, withMessage } from "../../mcp/request.ts";
import { bufferResponse, peekText } from "../../mcp/response.ts";
import { isSse, sseResponse } from "../../mcp/sse.ts";
import { httpExchange } from "../http-exchange.ts";
import { ServerError, WrongEndpointError } from "../upstream.ts";
import { exchangeWithinOrigin } from "./redirects.ts";
import { eventsUntilAnswer } from "./resumable-stream.ts";
import { shownUrl } from "./shown-url.ts";

/** The spec says 404. Servers written from the SDKs' examples say 400. */
function hasForgottenSession({ status }: Response, body: string): boolean {
  return status === 404 || (status === 400 && /session|not initialized/i.test(body));
}

/** A GET of an event stream, with the credentials of `request`. */
function streamRequest(request: ProxyRequest, lastEventId?: string): ProxyRequest {
  const own = { accept: "text/event-stream", "content-type": undefined, "last-event-id": lastEventId };
  return { ...request, method: "GET", headers: { ...request.headers, ...own }, body: undefined, message: {} };
}

/** Requests share a replayed handshake, so one that is aborted stops waiting for it but doesn't end it. */
async function unlessAborted<Value>(promise: Promise<Value>, signal: AbortSignal): Promise<Value> {
  signal.throwIfAborted();
  const done = new AbortController();
  const aborted = once(signal, "abort", { signal: done.signal }).then(() => Promise.reject(signal.reason));
  return Promise.race([promise, aborted]).finally(() => done.abort());
}

/** An external MCP server over HTTP. Clients keep their first session id, and dev maps it to the current one. */
export class HttpServer {
  readonly #url: URL;
  /** Each client's session in this server. One that keeps no sessions gives no id. */
  readonly #sessions = new WeakMap<Client, Promise<string | undefined>>();

  constructor(url: URL) {
    this.#url = url;
  }

  async send(request: ProxyRequest): Promise<Response> {
    const { client, message } = request;
    if (client && message.method === "initialize") {
      const response = await this.#exchange(request, undefined);
      this.#sessions.set(client, Promise.resolve(response.headers.get(SESSION_HEADER) ?? undefined));
      return response;
    }
    if (!client?.handshake.length) return this.#exchange(request, request.headers[SESSION_HEADER]?.toString());

    const session = this.#sessionOf(client, request);
    const first = await this.#exchange(request, await unlessAborted(session, request.signal));
    if (first.ok || request.method === "DELETE") return first;
    const { text, response } = await peekText(first);
    if (!hasForgottenSession(response, text)) return response;
    // It has restarted by itself. Another request may have found that out already.
    if (this.#sessions.get(client) === session) this.#sessions.delete(client);
    return this.#exchange(request, await unlessAborted(this.#sessionOf(client, request), request.signal));
  }

  #sessionOf(client: Client, request: ProxyRequest): Promise<string | undefined> {
    const known = this.#sessions.get(client);
    if (known) return known;
    const session = this.#replay(client.handshake, request);
    this.#sessions.set(client, session);
    session.catch(() => this.#sessions.delete(client));
    return session;
  }

  /** Opens a session by replaying a client's handshake, with the credentials of its latest request. */
  async #replay(handshake: Rpc[], request: ProxyRequest): Promise<string | undefined> {
    const replay = new AbortController();
    let id: string | undefined;
    for (const message of handshake) {
      const response = await this.#exchange(withMessage({ ...request, signal: replay.signal }, message), id);
      await bufferResponse(response);
      id ??= response.headers.get(SESSION_HEADER) ?? undefined;
    }
    replay.abort();
    return id;
  }

  async #exchange(request: ProxyRequest, sessionId: string | undefined): Promise<Response> {
    const response = await this.#request(request, sessionId);
    if (!isRpcRequest(request.message)) return response;
    if (!isSse(response)) return this.#unlessExplained(request, response);
    const id = sessionId ?? response.headers.get(SESSION_HEADER) ?? undefined;
    const resume = (lastEventId: string): Promise<Response> => this.#request(streamRequest(request, lastEventId), id);
    return sseResponse(eventsUntilAnswer(response, resume, request.signal), response);
  }

  /** Throws in place of a failure whose cause dev knows. */
  async #unlessExplained(request: ProxyRequest, original: Response): Promise<Response> {
    const { status, headers } = original;
    const isPage = status === 200 && headers.get("content-type")?.startsWith("text/html");
    if (original.ok && !isPage) return original;
    const { text, response } = await peekText(original);
    const sharedServer = explainSharedServer(text);
    if (sharedServer) throw new ServerError(sharedServer);
    const isNotMcp = (isPage || NO_ROUTE_STATUSES.includes(status)) && !parseRpc(text)?.jsonrpc;
    if (!isNotMcp || request.message.method !== "initialize") return response;
    const openStream = (signal: AbortSignal) => this.#request(streamRequest({ ...request, signal }), undefined);
    throw new WrongEndpointError(
      `Cannot use ${shownUrl(this.#url)}. ${await explainWrongEndpoint(status, openStream)}`,
    );
  }

  async #request(request: ProxyRequest, sessionId: string | undefined): Promise<Response> {
    // Dev has already checked Host and Origin. The server would refuse both, as they name dev.
    const headers = { ...request.headers, host: undefined, origin: undefined, [SESSION_HEADER]: sessionId };
    // OAuth metadata is public, and its redirect to the issuer is the client's to follow.
    const exchange = request.path.startsWith("/mcp") ? exchangeWithinOrigin : httpExchange;
    const response = await exchange(this.#urlFor(request.path), { ...request, headers });
    const clientsId = request.headers[SESSION_HEADER];
    if (clientsId && response.headers.has(SESSION_HEADER) && request.message.method !== "initialize")
      response.headers.set(SESSION_HEADER, String(clientsId));
    return response;
  }

  /** Dev's `/mcp` stands for the server's own path, also at the end of an address under `/.well-known`. */
  #urlFor(path: string): URL {
    const asked = new URL(path, "http://dev");
    const url = new URL(this.#url);
    url.pathname = asked.pathname.replace(/\/mcp\/?$/, () => url.pathname);
    for (const [name, value] of asked.searchParams) url.searchParams.set(name, value);
    return url;
  }
}
