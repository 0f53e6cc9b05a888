const FAILURES_OF_A_LOOP = 2;
const REVIVAL_MS = 5000;

/** A call that crashes its server makes that restart, which would refresh the call, and so on for ever. */
export class CrashBrake {
  #failures = 0;
  #failedAt = 0;

  callEnded(hasFailed: boolean): void {
    this.#failures = hasFailed ? this.#failures + 1 : 0;
    this.#failedAt = Date.now();
  }

  /** Whether to let this change of the server pass. Once is enough: with no call, no restart follows. */
  shouldSkip(): boolean {
    const isLoop = this.#failures >= FAILURES_OF_A_LOOP && Date.now() - this.#failedAt < REVIVAL_MS;
    if (isLoop) this.#failures = 0;
    return isLoop;
  }
}
