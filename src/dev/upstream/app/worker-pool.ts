import { isDeepStrictEqual } from "node:util";
import type { PackagesAhead } from "../../../compiler/server/dev-server-bundle.ts";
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

/** The spare workers: those that are started ahead of need, and one whose version has left nothing behind. */
export class WorkerPool {
  readonly #options: PoolOptions;
  #spares: Spare[] = [];
  /** The one in use, unless it may never be used again. */
  #taken: Spare | undefined;
  #expectsReturn = false;
  #lastTaken = Number.NEGATIVE_INFINITY;
  #isInBurst = false;
  #calm: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(options: PoolOptions) {
    this.#options = options;
    if (options.firstSpare) this.#adopt(options.firstSpare);
  }

  /** Starts a worker now, unless one will be at hand. */
  expectNeed(env: Env): void {
    if (!this.#expectsReturn) this.#keep(env, 1);
  }

  take(env: Env): WorkerProcess {
    this.#isInBurst = performance.now() - this.#lastTaken < BURST_MS;
    this.#lastTaken = performance.now();
    this.#keep(env, 1);
    this.#taken = this.#spares.shift() as Spare;
    return this.#taken.worker;
  }

  /** Ends a worker's version. The worker is the next spare if that leaves nothing behind, and is stopped otherwise. */
  async takeBack(worker: WorkerProcess): Promise<void> {
    const isClean = await worker.vacate();
    const taken = this.#taken;
    if (isClean && taken?.worker === worker) this.#spares.unshift(taken);
    else await worker.stop();
  }

  /** Gets ready for the next save. No spare is needed if `returning` is likely to be taken back. */
  refill(env: Env, packages: PackagesAhead, returning?: WorkerProcess): void {
    const taken = this.#lastTaken;
    const refillNow = async (): Promise<void> => {
      const expectsReturn = (await returning?.isClean()) === true;
      if (taken !== this.#lastTaken) return;
      this.#expectsReturn = expectsReturn;
      if (!expectsReturn) this.#keep(env, this.#isInBurst ? 2 : 1, packages);
    };
    setTimeout(refillNow, REFILL_DELAY_MS).unref();
    clearTimeout(this.#calm);
    const calmDown = (): void => this.#dropUnless((_, index) => index === 0 && !this.#expectsReturn);
    this.#calm = setTimeout(calmDown, 2 * BURST_MS).unref();
  }

  dropSpares(): void {
    this.#taken = undefined;
    this.#expectsReturn = false;
    this.#dropUnless(() => false);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    const exits = this.#spares.map(({ worker }) => worker.exited);
    this.dropSpares();
    await Promise.all(exits);
  }

  /** Makes sure of `count` spares with this environment. With `packages`, new ones warm up and get those ready. */
  #keep(env: Env, count: number, packages?: PackagesAhead): void {
    this.#dropUnless((spare) => spare.worker.isAlive && isDeepStrictEqual(spare.env, env));
    while (this.#spares.length < count && !this.#isClosed) {
      const worker = new WorkerProcess({ ...this.#options, env });
      this.#adopt({ worker, env });
      if (packages) worker.send({ type: "preload", packages });
    }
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
