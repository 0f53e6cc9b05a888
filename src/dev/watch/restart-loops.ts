import { setTimeout as delay } from "node:timers/promises";
import { contentHash } from "./content-hash.ts";

/** This many changes of a file in a row, each during a start, may be a loop. */
const SUSPECT_CHANGES = 4;
const PAUSES_TO_CONFIRM = 2;
const MIN_PAUSE_MS = 500;
/** A start may generate code, but then the same code each time. New code is always someone's save. */
const CODE = /\.([cm]?[jt]sx?|py|go|rs|rb|java|cs|php)$/i;

/** A file's changes, for as long as each start has had one. */
interface Streak {
  changes: number;
  /** The pauses in which it stayed as it was. */
  quietPauses: number;
  changedAt: number;
  longestGapMs: number;
  hash: string | undefined;
  isFromThisStart: boolean;
  isReported?: boolean;
}

export interface RestartLoopsOptions {
  isStarting(): boolean;
  /** Resolves when the start in progress has ended. */
  started(): Promise<void> | undefined;
  restart(paths: string[]): void;
  onLoop(path: string): void;
}

/**
 * Ends the loop of a server whose start writes a watched file, where dev can't see who wrote it. Quick saves look the
 * same, so restarts are paused to tell them apart: a loop's changes stop in each pause, and return with the next start.
 * Until that has been seen, every change gets its restart.
 */
export class RestartLoops {
  readonly #options: RestartLoopsOptions;
  readonly #streaks = new Map<string, Streak>();
  #pause: { paths: Set<string>; over: Promise<void>; cancel: AbortController } | undefined;

  constructor(options: RestartLoopsOptions) {
    this.#options = options;
  }

  /** Resolves when no restart is being held back. */
  async settled(): Promise<void> {
    while (this.#pause) await this.#pause.over;
  }

  onChange(paths: string[]): void {
    const changes = paths.map((path) => ({ path, streak: this.#count(path) }));
    const wanted = changes.filter(({ streak }) => streak.quietPauses < PAUSES_TO_CONFIRM);
    if (wanted.some(({ streak }) => streak.changes < SUSPECT_CHANGES)) this.#restart(paths);
    else if (wanted.length > 0) this.#hold(paths);
    else if (changes[0] && !changes[0].streak.isReported) {
      for (const { streak } of changes) streak.isReported = true;
      this.#options.onLoop(changes[0].path);
    }
  }

  /** A file that a start has left alone is in no loop. */
  onStarted(): void {
    for (const [path, streak] of this.#streaks) {
      if (!streak.isFromThisStart) this.#streaks.delete(path);
      streak.isFromThisStart = false;
    }
  }

  #count(path: string): Streak {
    const changedAt = performance.now();
    const hash = CODE.test(path) ? contentHash(path) : undefined;
    const before = this.#streaks.get(path);
    const streak: Streak =
      before && before.hash === hash && this.#options.isStarting()
        ? {
            ...before,
            changes: before.changes + 1,
            changedAt,
            longestGapMs: Math.max(before.longestGapMs, changedAt - before.changedAt),
            isFromThisStart: true,
          }
        : { changes: 1, quietPauses: 0, changedAt, longestGapMs: 0, hash, isFromThisStart: true };
    this.#streaks.set(path, streak);
    return streak;
  }

  #restart(paths: string[]): void {
    const held = this.#pause?.paths ?? [];
    this.#pause?.cancel.abort();
    this.#pause = undefined;
    this.#options.restart([...new Set([...held, ...paths])]);
  }

  #hold(paths: string[]): void {
    if (!this.#pause) {
      const held = new Set<string>();
      const cancel = new AbortController();
      this.#pause = { paths: held, cancel, over: this.#waitForQuiet(held, cancel.signal) };
    }
    for (const path of paths) this.#pause.paths.add(path);
  }

  async #waitForQuiet(paths: Set<string>, signal: AbortSignal): Promise<void> {
    await this.#options.started();
    const streaks = (): Streak[] => [...paths].flatMap((path) => this.#streaks.get(path) ?? []);
    // Someone who saves at a steady pace saves again within this time.
    const ms = Math.max(MIN_PAUSE_MS, ...streaks().map(({ longestGapMs }) => 2 * longestGapMs));
    await delay(ms, undefined, { signal, ref: false }).catch(() => {});
    if (signal.aborted) return;
    for (const streak of streaks()) {
      streak.quietPauses++;
      streak.changedAt = performance.now();
    }
    this.#restart([]);
  }
}
