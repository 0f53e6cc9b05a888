const QUICK_MS = 1000;
const SUSPICIOUS_STREAK = 6;
const MIN_HOLD_MS = 120;
const HELD_RESIZES = 2;

/**
 * Follows a widget's height reports, and tells a resize loop from an animation. After a streak of quick changes it
 * holds each new height back for a moment: an animation goes on reporting, while a loop only ever answers a resize.
 */
export class AutoHeight {
  readonly #apply: (height: number) => void;
  readonly #onLoop: (isLooping: boolean) => void;
  #height?: number;
  #reportedAt = Number.NEGATIVE_INFINITY;
  #appliedAt = Number.NEGATIVE_INFINITY;
  #longestGap = 0;
  #streak = 0;
  #hold?: ReturnType<typeof setTimeout>;
  #isLooping = false;

  constructor(apply: (height: number) => void, onLoop: (isLooping: boolean) => void) {
    this.#apply = apply;
    this.#onLoop = onLoop;
  }

  get isHolding(): boolean {
    return this.#hold !== undefined;
  }

  report(height: number): void {
    if (height === this.#height) return;
    // A stopped loop sends no more heights, so something else changed: perhaps a style edit has fixed it.
    if (this.#isLooping) this.reset();
    const now = Date.now();
    const isEcho = !this.isHolding && now - this.#appliedAt < QUICK_MS;
    clearTimeout(this.#hold);
    this.#streak = isEcho ? this.#streak + 1 : 0;
    this.#longestGap = isEcho ? Math.max(this.#longestGap, now - this.#reportedAt) : 0;
    this.#reportedAt = now;
    this.#height = height;
    const apply = (): void => {
      this.#hold = undefined;
      this.#appliedAt = Date.now();
      this.#apply(height);
    };
    if (this.#streak < SUSPICIOUS_STREAK) apply();
    else if (this.#streak < SUSPICIOUS_STREAK + HELD_RESIZES) {
      this.#hold = setTimeout(apply, Math.max(MIN_HOLD_MS, 2 * this.#longestGap));
    } else {
      this.#isLooping = true;
      this.#onLoop(true);
    }
  }

  /** Starts afresh, for a new version of the widget. */
  reset(): void {
    this.#isLooping = false;
    this.#streak = 0;
    this.#height = undefined;
    this.#onLoop(false);
  }
}
