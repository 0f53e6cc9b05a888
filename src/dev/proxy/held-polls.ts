import { randomUUID } from "node:crypto";

/** Hosts give up on a request after about a minute, and some proxies after half of one. */
const HOLD_MS = 20_000;
/** A browser opens six connections to a server, and real calls need some. */
const MOST_HELD = 2;
const PAUSE_MS = 1500;

interface Held {
  claim: number;
  release(pauseMs?: number): void;
}

/** The polls that wait for a change. */
export class HeldPolls {
  cursor: string = randomUUID().slice(0, 8);
  readonly #held = new Set<Held>();

  /** Resolves at the next change, or with how long the shell should pause if its poll cannot be held. */
  wait(claim: number, signal: AbortSignal, holdMs: number = HOLD_MS): Promise<number | undefined> {
    return new Promise((resolve) => {
      const held: Held = {
        claim,
        release: (pauseMs) => {
          clearTimeout(timer);
          this.#held.delete(held);
          resolve(pauseMs);
        },
      };
      const timer = setTimeout(held.release, Math.min(holdMs, HOLD_MS));
      signal.addEventListener("abort", () => held.release());
      this.#held.add(held);
      for (const loser of [...this.#held].sort((a, b) => b.claim - a.claim).slice(MOST_HELD)) loser.release(PAUSE_MS);
    });
  }

  announceChange(): void {
    this.cursor = randomUUID().slice(0, 8);
    for (const held of this.#held) held.release();
  }
}
