import { Agent } from "node:http";
import type { DevServerBundle } from "../../compiler/dev-server-bundle.ts";
import { jsonReply, type Reply } from "../mcp/reply.ts";
import { type McpRequest, SESSION_HEADER } from "../mcp/request.ts";
import { httpExchange } from "./http-exchange.ts";
import { tidyStack } from "./stacks.ts";
import { interruptBlocked, STALL_SECONDS, watchForStall } from "./stall.ts";
import { standIn } from "./stand-in.ts";
import { type AppInside, type Copy, type Ending, Undelivered } from "./upstream.ts";
import { Wire } from "./wire.ts";
import { DEV_HEADER, type Door } from "./worker/messages.ts";
import type { WorkerProcess } from "./worker-process.ts";

export interface WorkerCopyOptions {
  root: string;
  bundle: DevServerBundle;
  door: Door;
  isSafe: boolean;
  app: AppInside;
}

/** The user's app in a worker. It serves HTTP as a built server does, and stdio as one started with --stdio does. */
export class WorkerCopy implements Copy {
  readonly ended: Promise<Ending>;
  readonly app: AppInside;
  readonly #worker: WorkerProcess;
  readonly #options: WorkerCopyOptions;
  readonly #wire: Wire;
  readonly #agent = new Agent({ keepAlive: true });

  constructor(worker: WorkerProcess, options: WorkerCopyOptions) {
    const { root, bundle, app } = options;
    this.#worker = worker;
    this.#options = options;
    this.app = app;
    this.#wire = new Wire((message) => worker.send({ type: "rpc", json: JSON.stringify(message) }));
    worker.on("message", (message) => message.type === "rpc" && this.#wire.receive(JSON.parse(message.json)));

    let stuckAt: Promise<string> | undefined;
    watchForStall(worker, () => (stuckAt = interruptBlocked(worker, bundle, root)));
    this.ended = worker.exited.then(async (how) => {
      this.#wire.close();
      this.#agent.destroy();
      if (!stuckAt) return { how: tidyStack(how, root) };
      const blocked = `It has been blocked for ${STALL_SECONDS} s, perhaps by an endless loop. A fresh copy takes over.`;
      return { how: `${blocked}\n${await stuckAt}`, blockedMs: (STALL_SECONDS + 1) * 1000 };
    });
  }

  async send(request: McpRequest): Promise<Reply> {
    // What is sent to a stuck worker is lost with it. What waits here goes to the next.
    if (!(await this.#worker.ping())) {
      await this.ended;
      throw new Undelivered();
    }
    if (request.via === "http") return this.#overHttp(request);
    return this.#options.isSafe ? this.#wire.send(request) : standIn(request, false);
  }

  stop(): Promise<void> {
    return this.#worker.stop();
  }

  /** The app keeps no sessions. Dev gives one all the same, to carry notifications and cancellations. */
  async #overHttp(request: McpRequest): Promise<Reply> {
    const { method, path, client, message, address = "" } = request;
    if (method === "DELETE" && client) return jsonReply({});
    const { port, secret } = this.#options.door;
    const headers = { ...request.headers, [DEV_HEADER]: `${secret} ${address}`.trim() };
    const reply = await httpExchange(new URL(`http://127.0.0.1:${port}${path}`), { ...request, headers }, this.#agent);
    if (client && message.method === "initialize") reply.headers[SESSION_HEADER] = client.newSessionId();
    return reply;
  }
}
