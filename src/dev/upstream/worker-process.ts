import { type ChildProcess, fork } from "node:child_process";
import { EventEmitter } from "node:events";
import { distPath } from "../../support/package.ts";
import type { FromWorker, HttpRequest, ServerCode, ToWorker, WidgetUpdate } from "./worker/messages.ts";

type Said<Type> = Extract<FromWorker, { type: Type }>;
export type HttpPart = Said<"http">;

export interface WidgetDocument {
  name: string;
  parts: string[];
  error?: string;
}

export interface WorkerOptions {
  root: string;
  /** Added to our own environment. */
  env: Record<string, string>;
  /** Where the user's code prints. It is never the protocol's stream. */
  stdout: 1 | 2 | "ignore";
}

interface Question {
  type: FromWorker["type"];
  resolve(answer: FromWorker | undefined): void;
}

const KILL_DEADLINE_MS = 2000;
const hasGroups = process.platform !== "win32";

/** A worker, as seen from outside. */
export class WorkerProcess extends EventEmitter<{ message: [FromWorker]; stderr: [string]; idle: [] }> {
  /** Resolves with how it ended, in words. */
  readonly exited: Promise<string>;
  isAlive = true;
  readonly #child: ChildProcess;
  readonly #exchanges = new Map<number, (part: HttpPart | undefined) => void>();
  readonly #libraries: string[] = [];
  readonly #questions: Question[] = [];
  #lastId = 0;
  #busy = 0;

  constructor({ root, env, stdout }: WorkerOptions) {
    super();
    this.setMaxListeners(0);
    this.#child = fork(distPath("worker/entry.js"), {
      cwd: root,
      env: { ...process.env, ...env },
      // SIGINT then prints where a blocked worker stands. Two workers idle all day, so their young heap is kept small.
      execArgv: ["--trace-sigint", "--max-semi-space-size=1"],
      serialization: "advanced",
      stdio: ["ignore", stdout, "pipe", "ipc"],
      // A group of its own, so that whatever the user's code starts ends with it.
      detached: hasGroups,
    });
    let exitCall: string | undefined;
    this.#child.stderr?.setEncoding("utf8").on("data", (text: string) => this.emit("stderr", text));
    this.#child.on("message", (message: FromWorker) => {
      if (message.type === "http") this.#exchanges.get(message.id)?.(message);
      else if (message.type === "exiting") exitCall = message.stack;
      else {
        const index = this.#questions.findIndex(({ type }) => type === message.type);
        if (index < 0) this.emit("message", message);
        else this.#questions.splice(index, 1)[0]?.resolve(message);
      }
    });
    this.#child.once("disconnect", () => {
      for (const { resolve } of this.#questions.splice(0)) resolve(undefined);
    });
    const kill = (): void => this.signal("SIGKILL");
    process.setMaxListeners(0).once("exit", kill);
    this.#child.once("exit", kill);
    this.exited = new Promise((resolve) => {
      const end = (how: string): void => {
        this.isAlive = false;
        process.off("exit", kill);
        for (const exchange of [...this.#exchanges.values()]) exchange(undefined);
        resolve(how);
      };
      this.#child.on(
        "error",
        (error) => this.#child.pid === undefined && end(`It could not be started: ${error.message}`),
      );
      // Not "close": a program that the user's code detached may hold stderr open for ever.
      this.#child.once("exit", (code, signal) =>
        setTimeout(() => end(exitCall ?? `Its process ended with ${signal ?? `code ${code}`}.`), 10),
      );
    });
  }

  send(message: ToWorker): void {
    if (this.#child.connected) this.#child.send(message, () => {});
  }

  /** The worker's answer, or undefined if it ends first. Answers of one type come in the order of their questions. */
  ask<Type extends FromWorker["type"]>(question: ToWorker, type: Type): Promise<Said<Type> | undefined> {
    if (!this.#child.connected) return Promise.resolve(undefined);
    this.send(question);
    return new Promise((resolve) => this.#questions.push({ type, resolve: resolve as Question["resolve"] }));
  }

  async load(code: ServerCode, live: boolean): Promise<Omit<Said<"loaded">, "type">> {
    return (
      (await this.ask({ type: "load", code, live }, "loaded")) ?? { failure: await this.exited, copiedWidgets: [] }
    );
  }

  /** Resolves when its event loop has been seen to turn, or it has ended. */
  ping(): Promise<unknown> {
    return this.ask({ type: "ping" }, "pong");
  }

  sendWidgets(
    documents: WidgetDocument[],
    { names, announce = false }: { names?: string[]; announce?: boolean } = {},
  ): void {
    const libraryIndex = (element: string): number => {
      if (!this.#libraries.includes(element)) {
        this.#libraries.push(element);
        this.send({ type: "library", element });
      }
      return this.#libraries.indexOf(element);
    };
    const updates = documents.map(({ name, parts, error }): WidgetUpdate => {
      return {
        name,
        error,
        parts: parts.map((part, index) => (index > 0 && index < parts.length - 1 ? libraryIndex(part) : part)),
      };
    });
    this.send({ type: "widgets", names, updates, announce });
  }

  /** Starts an HTTP exchange, and gives a function that aborts it. `onPart` gets undefined if the worker ends first. */
  http(request: HttpRequest, onPart: (part: HttpPart | undefined) => void): () => void {
    const id = ++this.#lastId;
    const release = this.hold();
    const finish = (): void => {
      if (this.#exchanges.delete(id)) release();
    };
    this.#exchanges.set(id, (part) => {
      if (!part || part.done) finish();
      onPart(part);
    });
    this.send({ type: "http", id, request });
    return () => {
      if (this.#exchanges.has(id)) this.send({ type: "abort", id });
      finish();
    };
  }

  /** Marks work in flight until the returned function is called. */
  hold(): () => void {
    this.#busy++;
    return () => {
      if (--this.#busy === 0) this.emit("idle");
    };
  }

  get isIdle(): boolean {
    return this.#busy === 0;
  }

  signal(signal: NodeJS.Signals): void {
    const { pid } = this.#child;
    try {
      if (this.isAlive && pid !== undefined) process.kill(hasGroups ? -pid : pid, signal);
    } catch {
      // It has just ended by itself.
    }
  }

  /** Asks it to end, so that the user's own SIGTERM handlers run, and then insists. */
  async stop(): Promise<void> {
    this.signal("SIGTERM");
    const timer = setTimeout(() => this.signal("SIGKILL"), KILL_DEADLINE_MS);
    await this.exited;
    clearTimeout(timer);
  }
}
