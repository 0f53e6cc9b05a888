import { type ChildProcess, fork } from "node:child_process";
import { EventEmitter } from "node:events";
import { OWN_GROUP, SHUTDOWN_SECONDS, signalGroup, stopGroup, tether } from "../../../support/child-process.ts";
import { distPath } from "../../../support/package.ts";
import type { FromWorker, ToWorker } from "../../worker/messages.ts";

type Answer<Type> = Extract<FromWorker, { type: Type }>;

/** SIGINT then prints a blocked worker's stack. Two workers idle all day, so their heaps are kept small. */
const NODE_FLAGS = ["--trace-sigint", "--max-semi-space-size=4", "--expose-gc"];

export interface WorkerOptions {
  root: string;
  /** Added to our own environment. */
  env: Record<string, string>;
  /** Where the user's code prints. It is never the protocol's stream. */
  stdout: 1 | 2;
}

interface PendingRequest {
  type: FromWorker["type"];
  resolve(answer: FromWorker | undefined): void;
}

const SHUTDOWN_NOTICE_MS = 3000;
/** Node's notices about its inspector, whose address is not the one to use. */
const INSPECTOR_NOTICES =
  /^(Debugger (listening on|ending on|attached\.)|For help, see: https:\/\/nodejs\.org).*\r?\n/gm;
/** Its last output may still be in the pipe when it has ended. */
const STDERR_FLUSH_MS = 10;

interface Events {
  message: [FromWorker];
  stderr: [string];
  stopping: [];
}

/** Dev's handle on a worker process. */
export class WorkerProcess extends EventEmitter<Events> {
  /** Resolves with a message that says how it ended. */
  readonly exited: Promise<string>;
  isAlive = true;
  isStopping = false;
  /** Whether a debugger has paused it. */
  isPaused = false;
  readonly #child: ChildProcess;
  readonly #pending: PendingRequest[] = [];
  #exitCall: string | undefined;

  constructor({ root, env, stdout }: WorkerOptions) {
    super();
    this.setMaxListeners(0);
    this.#child = fork(distPath("worker/entry.js"), {
      ...OWN_GROUP,
      cwd: root,
      env: { ...process.env, ...env },
      execArgv: NODE_FLAGS,
      serialization: "advanced",
      stdio: ["ignore", stdout, "pipe", "ipc"],
    });
    tether(this.#child);
    this.#child.stderr
      ?.setEncoding("utf8")
      .on("data", (text: string) => this.emit("stderr", text.replace(INSPECTOR_NOTICES, "")));
    this.#child.on("message", (message: FromWorker) => this.#receive(message));
    this.#child.once("disconnect", () => {
      for (const { resolve } of this.#pending.splice(0)) resolve(undefined);
    });
    this.exited = this.#waitForExit().finally(() => (this.isAlive = false));
  }

  send(message: ToWorker): void {
    if (this.#child.connected) this.#child.send(message, () => {});
  }

  /** Sends a request and returns its reply, or undefined if the worker exits first. Replies of a type come in order. */
  ask<Type extends FromWorker["type"]>(request: ToWorker, type: Type): Promise<Answer<Type> | undefined> {
    if (!this.#child.connected) return Promise.resolve(undefined);
    this.send(request);
    return new Promise((resolve) => this.#pending.push({ type, resolve: resolve as PendingRequest["resolve"] }));
  }

  /** Resolves with true if its event loop is running, or with false if it exits first. */
  async ping(): Promise<boolean> {
    return (await this.ask({ type: "ping" }, "pong")) !== undefined;
  }

  interrupt(): void {
    this.#child.kill("SIGINT");
  }

  kill(): void {
    if (this.isAlive) signalGroup(this.#child, "SIGKILL");
  }

  /** Lets the user's own shutdown run, then ends it and all that it has started. */
  async stop(): Promise<void> {
    if (!this.isAlive) return;
    this.isStopping = true;
    this.emit("stopping");
    this.send({ type: "stop" });
    const notice = setTimeout(() => this.emit("stderr", "Waiting for the server to shut down…\n"), SHUTDOWN_NOTICE_MS);
    const deadline = setTimeout(() => {
      this.emit("stderr", `The server was ended, as its shutdown took over ${SHUTDOWN_SECONDS} s.\n`);
      this.kill();
    }, SHUTDOWN_SECONDS * 1000);
    await this.exited;
    clearTimeout(notice);
    clearTimeout(deadline);
    await stopGroup(this.#child);
  }

  #receive(message: FromWorker): void {
    if (message.type === "exiting") this.#exitCall = message.stack;
    const index = this.#pending.findIndex(({ type }) => type === message.type);
    if (index < 0) this.emit("message", message);
    else this.#pending.splice(index, 1)[0]?.resolve(message);
  }

  #waitForExit(): Promise<string> {
    return new Promise((resolve) => {
      this.#child.on("error", (error) => {
        if (this.#child.pid === undefined) resolve(`It could not be started: ${error.message}`);
      });
      // Not "close": a program that the user's code detached may hold stderr open for ever.
      this.#child.once("exit", (code, signal) => {
        const end = (): void => resolve(this.#exitCall ?? `Its process ended with ${signal ?? `code ${code}`}.`);
        if (this.isStopping) end();
        else setTimeout(end, STDERR_FLUSH_MS);
      });
    });
  }
}
