import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import type { JSONRPCMessage } from "@modelcontextprotocol/server";
import type { DevSession } from "../session.ts";
import type { WorkerProcess } from "../upstream/worker-process.ts";
import { trackCall } from "./forward.ts";
import { type Caller, callerOf } from "./host-watch.ts";
import { interrupted, isRepeatable, LISTEN, listChanged, parseRpc, type Rpc } from "./notifications.ts";

const REPLAYED = "mcp-app-replay";

interface Pending {
  worker: WorkerProcess;
  request: Rpc;
  mayRepeat: boolean;
  release(): void;
}

function deliver(worker: WorkerProcess, message: Rpc): void {
  worker.send({ type: "rpc", message: message as JSONRPCMessage });
}

/** One lasting stdio connection, served by one worker after another. Each new one is told the client's handshake again. */
export class StdioBridge {
  readonly #session: DevSession;
  readonly #output: Writable;
  readonly #joined = new WeakSet<WorkerProcess>();
  readonly #pending = new Map<Rpc["id"], Pending>();
  /** The workers' own requests to the client, by the id that we gave them. */
  readonly #questions = new Map<Rpc["id"], { worker: WorkerProcess; id: Rpc["id"] }>();
  readonly #listens = new Map<Rpc["id"], Rpc>();
  /** What a 2025-era client said that a new worker must hear too. */
  readonly #handshake = new Map<string, Rpc>();
  #caller: Caller | undefined;
  #lastQuestion = 0;
  #queue: Promise<void> = Promise.resolve();

  constructor(session: DevSession, output: Writable) {
    this.#session = session;
    this.#output = output;
    session.status.on("list-changed", (list) => {
      for (const listen of this.#handshake.has("initialize") ? [undefined] : this.#listens.values())
        this.#write(listChanged(list, listen));
    });
  }

  /** Resolves when the client has gone. */
  async serve(input: Readable): Promise<void> {
    const lines = createInterface({ input }).on("line", (line) => {
      const message = parseRpc(line);
      if (message) this.#enqueue(message, isRepeatable(message));
    });
    await Promise.race([once(lines, "close"), once(this.#output, "error")]);
  }

  #write(message: Rpc | undefined): void {
    if (message) this.#output.write(`${JSON.stringify(message)}\n`);
  }

  #enqueue(message: Rpc, mayRepeat: boolean): void {
    this.#queue = this.#queue.then(() => this.#fromClient(message, mayRepeat));
  }

  async #fromClient(message: Rpc, mayRepeat: boolean): Promise<void> {
    const { id, method, params } = message;
    if (method === undefined) {
      const question = this.#questions.get(id);
      this.#questions.delete(id);
      if (question) deliver(question.worker, { ...message, id: question.id });
      return;
    }
    if (method === "notifications/cancelled") {
      const requestId = params?.requestId as Rpc["id"];
      this.#listens.delete(requestId);
      const worker = this.#pending.get(requestId)?.worker ?? this.#session.supervisor.serving?.worker;
      if (worker) deliver(worker, message);
      return this.#settle(requestId);
    }
    this.#caller = callerOf(message) ?? this.#caller;
    this.#session.hosts.observe(message, this.#caller);
    const worker = await this.#session.currentWorker();
    this.#join(worker);
    if (["initialize", "notifications/initialized", "logging/setLevel"].includes(method))
      this.#handshake.set(method, message);
    if (method === LISTEN) this.#listens.set(id, message);
    else if (id !== undefined) {
      const releases = [worker.hold(), trackCall(this.#session, message)];
      this.#settle(id);
      this.#pending.set(id, {
        worker,
        request: message,
        mayRepeat,
        release: () => releases.map((release) => release()),
      });
    }
    deliver(worker, message);
  }

  #settle(id: Rpc["id"]): void {
    this.#pending.get(id)?.release();
    this.#pending.delete(id);
  }

  #join(worker: WorkerProcess): void {
    if (this.#joined.has(worker)) return;
    this.#joined.add(worker);
    worker.on("message", (sent) => sent.type === "rpc" && this.#fromWorker(worker, sent.message as Rpc));
    for (const [method, message] of this.#handshake)
      deliver(worker, message.id === undefined ? message : { ...message, id: `${REPLAYED} ${method}` });
    void worker.exited.then(() => {
      for (const [id, { request, mayRepeat }] of [...this.#pending].filter(
        ([, pending]) => pending.worker === worker,
      )) {
        this.#settle(id);
        if (mayRepeat) this.#enqueue(request, false);
        else this.#write(interrupted(id));
      }
    });
  }

  #fromWorker(worker: WorkerProcess, message: Rpc): void {
    const { id, method, params } = message;
    if (method === undefined) {
      if (String(id).startsWith(REPLAYED)) return;
      this.#settle(id);
      this.#write(message);
    } else if (id !== undefined) {
      // Two workers may each ask their first question, as id 0, at once.
      this.#questions.set(++this.#lastQuestion, { worker, id });
      this.#write({ ...message, id: this.#lastQuestion });
    } else if (method === "notifications/cancelled") {
      const [requestId] =
        [...this.#questions].find(([, asked]) => asked.worker === worker && asked.id === params?.requestId) ?? [];
      if (this.#questions.delete(requestId)) this.#write({ ...message, params: { ...params, requestId } });
    } else this.#write(message);
  }
}
