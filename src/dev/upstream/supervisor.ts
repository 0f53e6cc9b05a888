import { EventEmitter, once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import type { DevServerBundle } from "../../compiler/dev-server-bundle.ts";
import { interruptBlocked, watchForStall } from "./stall.ts";
import { type PoolOptions, WorkerPool } from "./worker-pool.ts";
import type { WorkerProcess } from "./worker-process.ts";

/** How long a replaced version may take to finish its calls. */
const DRAIN_MS = 60_000;
const BLOCKED_DRAIN_MS = 5000;
const LOAD_DEADLINE_MS = 15_000;
/** A version that ends by itself this soon, with no call running, is taken to be broken. */
const INFANCY_MS = 3000;

/** One state of the user's server. Without a bundle, the worker stands in. */
export interface Version {
  bundle?: DevServerBundle;
  env: Record<string, string>;
}

export interface SupervisorOptions extends PoolOptions {
  live: boolean;
  /** Gives a worker what it needs before the user's code runs. */
  prepare(worker: WorkerProcess, version: Version): Promise<void>;
  onFault(text: string): void;
}

export interface Serving {
  worker: WorkerProcess;
  version: Version;
  copiedWidgets: string[];
}

/** Keeps one version of the user's server serving, whatever that code does, and moves from one to the next. */
export class Supervisor extends EventEmitter<{ swap: [Serving] }> {
  serving: Serving | undefined;
  /** Tool calls in flight, kept by the front door: a crash during one is that call's doing. */
  runningCalls = 0;
  readonly pool: WorkerPool;
  readonly #options: SupervisorOptions;
  #candidate: WorkerProcess | undefined;
  #previous: Version | undefined;
  #isClosed = false;

  constructor(options: SupervisorOptions) {
    super();
    this.setMaxListeners(0);
    this.#options = options;
    this.pool = new WorkerPool(options);
  }

  /** Gives up on the version that is loading, as a newer save is waiting. */
  abandonCandidate(): void {
    const candidate = this.#candidate;
    this.#candidate = undefined;
    candidate?.signal("SIGKILL");
  }

  /** Loads a version and hands over to it. Gives why it failed, or "" if it was abandoned. */
  async deploy(version: Version): Promise<string | undefined> {
    const started = await this.#start(version, (worker) => (this.#candidate = worker));
    this.#candidate = undefined;
    if (typeof started === "string") return started;
    this.#previous = this.serving?.version;
    this.#handOver(started, DRAIN_MS);
    return undefined;
  }

  /** The serving worker, once it has been seen to be responsive. Nothing is sent to one that is stuck or gone. */
  async acquire(): Promise<WorkerProcess> {
    for (;;) {
      const worker = this.serving?.worker;
      const waiting = new AbortController();
      const swapped = once(this, "swap", { signal: waiting.signal }).catch(() => undefined);
      const pong = worker && (await Promise.race([worker.ping(), swapped]));
      if (!pong) await swapped;
      waiting.abort();
      if (worker && pong && worker === this.serving?.worker) return worker;
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.pool.close();
  }

  async #start(version: Version, onTaken?: (worker: WorkerProcess) => void): Promise<Serving | string> {
    if (this.#isClosed) return "";
    const worker = this.pool.take(version.env);
    onTaken?.(worker);
    await this.#options.prepare(worker, version);
    let hang: Promise<string> | undefined;
    const deadline = setTimeout(
      () => (hang = interruptBlocked(worker, version.bundle, this.#options.root)),
      LOAD_DEADLINE_MS,
    );
    const { failure, copiedWidgets } = await worker.load(version.bundle?.file, this.#options.live);
    clearTimeout(deadline);
    this.pool.refill(version.env, version.bundle?.packages ?? []);
    if (this.#isClosed || (onTaken && this.#candidate !== worker)) return "";
    if (failure === undefined) return { worker, version, copiedWidgets };
    void worker.stop();
    return hang ? `It didn't finish loading in ${LOAD_DEADLINE_MS / 1000} s.\n${await hang}` : failure;
  }

  #handOver(next: Serving, drainMs: number): void {
    const old = this.serving;
    const since = performance.now();
    this.serving = next;
    this.emit("swap", next);
    if (old) void this.#retire(old, drainMs);
    watchForStall(next.worker, (seconds) => {
      if (this.serving !== next) return;
      this.#options.onFault(
        `It has been blocked for ${seconds} s, perhaps by an endless loop. A fresh copy takes over.`,
      );
      void this.#replace(next, performance.now() - since < INFANCY_MS + seconds * 1000 && this.runningCalls === 0);
    });
    void next.worker.exited.then((how) => {
      if (this.serving !== next || this.#isClosed) return;
      this.#options.onFault(how);
      void this.#replace(next, performance.now() - since < INFANCY_MS && this.runningCalls === 0);
    });
  }

  /** Starts the same version again or, if that is to blame, the one before. */
  async #replace(broken: Serving, isToBlame: boolean): Promise<void> {
    const { env } = broken.version;
    for (const version of [...(isToBlame ? [] : [broken.version]), this.#previous ?? [], { env }].flat()) {
      const started = await this.#start(version);
      if (typeof started === "string") continue;
      if (this.serving !== broken) return started.worker.stop();
      if (version !== broken.version) {
        this.#previous = undefined;
        const instead = version.bundle
          ? "The last good version is serving instead."
          : "It will start again on the next save.";
        this.#options.onFault(`This version doesn't stay up. ${instead}`);
      }
      return this.#handOver(started, BLOCKED_DRAIN_MS);
    }
  }

  async #retire({ worker, version }: Serving, drainMs: number): Promise<void> {
    worker.send({ type: "retire" });
    const waiting = new AbortController();
    const { signal } = waiting;
    const isLate =
      !worker.isIdle &&
      (await Promise.race([
        once(worker, "idle", { signal }),
        worker.exited,
        delay(drainMs, "late", { signal, ref: false }),
      ])) === "late";
    waiting.abort();
    if (isLate || (drainMs === BLOCKED_DRAIN_MS && worker.isAlive)) {
      const where = await interruptBlocked(worker, version.bundle, this.#options.root);
      if (isLate || where) this.#options.onFault(`A replaced copy was ended, as it was still busy.\n${where}`);
    }
    // A cancellation may still be on its way to the handler. It has arrived once the worker's loop has turned.
    await Promise.race([worker.ping().then(() => worker.ping()), delay(BLOCKED_DRAIN_MS, undefined, { ref: false })]);
    await worker.stop();
  }
}
