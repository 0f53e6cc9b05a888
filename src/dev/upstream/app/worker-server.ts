import { once } from "node:events";
import { Agent, request as httpRequest, type IncomingMessage } from "node:http";
import type { DevServerBundle } from "../../../compiler/server/dev-server-bundle.ts";
import { jsonReply, type Reply } from "../../mcp/reply.ts";
import { type McpRequest, SESSION_HEADER } from "../../mcp/request.ts";
import { DEV_HEADER, type Endpoint, type Purpose } from "../../worker/messages.ts";
import { endToEndHeaders, httpExchange } from "../http-exchange.ts";
import { interruptBlocked, STALL_SECONDS, watchForStall } from "../stall.ts";
import { standIn } from "../stand-in.ts";
import { type AppInside, type AppRoutes, type Ending, type RunningServer, Undelivered } from "../upstream.ts";
import { Wire } from "../wire.ts";
import { tidyStack } from "./stacks.ts";
import type { WorkerProcess } from "./worker-process.ts";

export interface WorkerServerOptions {
  root: string;
  bundle: DevServerBundle;
  endpoint: Endpoint;
  isSafe: boolean;
  app: AppInside;
  stop(): Promise<void>;
}

/** The user's app in a worker. It serves HTTP as a built server does, and stdio as one started with --stdio does. */
export class WorkerServer implements RunningServer {
  readonly ended: Promise<Ending>;
  readonly app: AppInside;
  readonly routes: AppRoutes | undefined;
  readonly #worker: WorkerProcess;
  readonly #options: WorkerServerOptions;
  readonly #wire: Wire;
  readonly #agent = new Agent({ keepAlive: true });
  #stopping: Promise<void> | undefined;

  constructor(worker: WorkerProcess, options: WorkerServerOptions) {
    const { root, bundle, app, endpoint } = options;
    this.#worker = worker;
    this.#options = options;
    this.app = app;
    this.routes = endpoint.routes && { ...endpoint.routes, send: (...args) => this.#toRoute(...args) };
    this.#wire = new Wire((message) => worker.send({ type: "rpc", json: JSON.stringify(message) }));
    worker.onVersionMessage((message) => message.type === "rpc" && this.#wire.receive(JSON.parse(message.json)));

    let stuckAt: Promise<string> | undefined;
    watchForStall(worker, () => (stuckAt = interruptBlocked(worker, bundle, root)));
    this.ended = worker.versionEnded().then(async (how) => {
      this.#wire.close();
      this.#agent.destroy();
      if (!stuckAt) return { how: tidyStack(how, root) };
      const blocked = `It has been blocked for ${STALL_SECONDS} s, perhaps by an endless loop. A fresh copy takes over.`;
      return { how: `${blocked}\n${await stuckAt}`, blockedMs: (STALL_SECONDS + 1) * 1000 };
    });
  }

  async send(request: McpRequest): Promise<Reply> {
    await this.#assertAwake();
    if (request.via === "http") return this.#overHttp(request);
    return this.#options.isSafe ? this.#wire.send(request) : standIn(request, false);
  }

  stop(): Promise<void> {
    this.#stopping ??= this.#options.stop();
    return this.#stopping;
  }

  /** What is sent to a stuck worker is lost with it. What waits here goes to the next. */
  async #assertAwake(): Promise<void> {
    if (!this.#stopping && (await this.#worker.ping())) return;
    await this.ended;
    throw new Undelivered();
  }

  #pass(purpose: Purpose, address = "", testUser = ""): Record<string, string> {
    return { [DEV_HEADER]: `${this.#options.endpoint.secret} ${purpose} ${address} ${testUser}`.trim() };
  }

  async #toRoute(req: IncomingMessage, path: string, signal: AbortSignal): Promise<IncomingMessage> {
    await this.#assertAwake();
    const headers = { ...endToEndHeaders(req.headers), ...this.#pass("route", req.socket.remoteAddress) };
    // Node chunks the body of a DELETE only when told to.
    if (req.headers["transfer-encoding"]) headers["transfer-encoding"] = "chunked";
    const address = { host: "127.0.0.1", port: this.#options.endpoint.port, path };
    // A connection of its own, as a route may answer without reading the body.
    const outgoing = httpRequest({ ...address, method: req.method, headers, signal, agent: false });
    outgoing.setHeader("connection", "keep-alive");
    req.pipe(outgoing.on("error", () => req.resume()));
    const [incoming] = await once(outgoing, "response");
    return incoming;
  }

  /** The app keeps no sessions. Dev gives one all the same, to carry notifications and cancellations. */
  async #overHttp(request: McpRequest): Promise<Reply> {
    const { method, path, client, message, address, testUser } = request;
    if (method === "DELETE" && client) return jsonReply({});
    const { port } = this.#options.endpoint;
    const headers = { ...request.headers, ...this.#pass("mcp", address, testUser) };
    const reply = await httpExchange(new URL(`http://127.0.0.1:${port}${path}`), { ...request, headers }, this.#agent);
    if (client && message.method === "initialize") reply.headers[SESSION_HEADER] = client.newSessionId();
    return reply;
  }
}
