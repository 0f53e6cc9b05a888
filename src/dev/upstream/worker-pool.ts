import { isDeepStrictEqual } from "node:util";
import type { PackagesAhead } from "../../compiler/dev-server-bundle.ts";
import { type WorkerOptions, WorkerProcess } from "./worker-process.ts";

/** Starting a process takes both cores for a moment, so the first calls to a new version go first. */
const REFILL_DELAY_MS = 25;
/** Saves this close together can outrun one spare's start, so a second is kept until they stop. */
const BURST_MS = 700;

type Env = WorkerOptions["env"];

export interface Spare {
  worker: WorkerProcess;
  env: Env;
}

export interface PoolOptions extends Omit<WorkerOptions, "env"> {
  /** A worker that was started while dev's own code was still loading. */
  firstSpare?: Spare;
  onSpawn(worker: WorkerProcess): void;
}

/** The spare workers, which are started ahead of need. */
export class WorkerPool {
  readonly #options: PoolOptions;
  #spares: Spare[] = [];
  #lastTaken = Number.NEGATIVE_INFINITY;
  #isInBurst = false;
  #calm: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(options: PoolOptions) {
    this.#options = options;
    if (options.firstSpare) this.#adopt(options.firstSpare);
  }

  /** Makes sure of `count` spares with this environment. With `packages`, new ones warm up and get those ready. */
  keep(env: Env, count = 1, packages?: PackagesAhead): void {
    this.#dropUnless((spare) => spare.worker.isAlive && isDeepStrictEqual(spare.env, env));
    while (this.#spares.length < count && !this.#isClosed) {
      const worker = new WorkerProcess({ ...this.#options, env });
      this.#adopt({ worker, env });
      if (packages) worker.send({ type: "preload", packages });
    }
  }

  take(env: Env): WorkerProcess {
    this.#isInBurst = performance.now() - this.#lastTaken < BURST_MS;
    this.#lastTaken = performance.now();
    this.keep(env);
    return (this.#spares.shift() as Spare).worker;
  }

  refill(env: Env, packages: PackagesAhead): void {
    const taken = this.#lastTaken;
    setTimeout(
      () => taken === this.#lastTaken && this.keep(env, this.#isInBurst ? 2 : 1, packages),
      REFILL_DELAY_MS,
    ).unref();
    clearTimeout(this.#calm);
    this.#calm = setTimeout(() => this.#dropUnless((_, index) => index === 0), 2 * BURST_MS).unref();
  }

  dropSpares(): void {
    this.#dropUnless(() => false);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    const exits = this.#spares.map(({ worker }) => worker.exited);
    this.dropSpares();
    await Promise.all(exits);
  }

  #dropUnless(isKept: (spare: Spare, index: number) => boolean): void {
    const kept = this.#spares.filter(isKept);
    for (const { worker } of this.#spares.filter((spare) => !kept.includes(spare))) worker.kill();
    this.#spares = kept;
  }

  #adopt(spare: Spare): void {
    this.#spares.push(spare);
    this.#options.onSpawn(spare.worker);
  }
}
