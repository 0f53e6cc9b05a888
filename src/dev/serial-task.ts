/** Runs a job when asked, never two at once. However many requests come during a run, one more run follows. */
export class SerialTask {
  readonly #job: () => Promise<void>;
  #running: Promise<void> | undefined;
  #isWanted = false;

  constructor(job: () => Promise<void>) {
    this.#job = job;
  }

  /** Whether the run in progress is already out of date. */
  get isSuperseded(): boolean {
    return this.#isWanted;
  }

  /** Undefined when idle. Otherwise it resolves when no run is in progress or wanted. */
  get running(): Promise<void> | undefined {
    return this.#running;
  }

  request(): Promise<void> {
    this.#isWanted = true;
    this.#running ??= this.#drain();
    return this.#running;
  }

  async #drain(): Promise<void> {
    try {
      while (this.#isWanted) {
        this.#isWanted = false;
        await this.#job();
      }
    } finally {
      this.#running = undefined;
    }
  }
}
