import { setTimeout as delay } from "node:timers/promises";
import { CODE_FILE } from "./code-files.ts";
import { contentHash } from "./content-hash.ts";

/** This many changes of a file in a row, each during a start, may be a loop. */
const SUSPECT_CHANGES = 4;
const PAUSES_TO_CONFIRM = 2;
const MIN_PAUSE_MS = 500;

/** The changes of a file that has changed during every start so far. */
interface ChangeHistory {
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
  readonly #histories = new Map<string, ChangeHistory>();
  #pause: { paths: Set<string>; done: Promise<void>; cancel: AbortController } | undefined;

  constructor(options: RestartLoopsOptions) {
    this.#options = options;
  }

  /** Resolves when no restart is being held back. */
  async settled(): Promise<void> {
    while (this.#pause) await this.#pause.done;
  }

  onChange(paths: string[]): void {
    const changes = paths.map((path) => ({ path, history: this.#count(path) }));
    const wanted = changes.filter(({ history }) => history.quietPauses < PAUSES_TO_CONFIRM);
    if (wanted.some(({ history }) => history.changes < SUSPECT_CHANGES)) this.#restart(paths);
    else if (wanted.length > 0) this.#hold(paths);
    else if (changes[0] && !changes[0].history.isReported) {
      for (const { history } of changes) history.isReported = true;
      this.#options.onLoop(changes[0].path);
    }
  }

  /** Forgets the files that didn't change during this start, as they can't be in a loop. */
  onStarted(): void {
    for (const [path, history] of this.#histories) {
      if (!history.isFromThisStart) this.#histories.delete(path);
      history.isFromThisStart = false;
    }
  }

  #count(path: string): ChangeHistory {
    const changedAt = performance.now();
    // A start may generate code, but then the same code each time. New code is always someone's save.
    const hash = CODE_FILE.test(path) ? contentHash(path) : undefined;
    const before = this.#histories.get(path);
    const history: ChangeHistory =
      before && before.hash === hash && this.#options.isStarting()
        ? {
            ...before,
            changes: before.changes + 1,
            changedAt,
            longestGapMs: Math.max(before.longestGapMs, changedAt - before.changedAt),
            isFromThisStart: true,
          }
        : { changes: 1, quietPauses: 0, changedAt, longestGapMs: 0, hash, isFromThisStart: true };
    this.#histories.set(path, history);
    return history;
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
      this.#pause = { paths: held, cancel, done: this.#waitForQuiet(held, cancel.signal) };
    }
    for (const path of paths) this.#pause.paths.add(path);
  }

  async #waitForQuiet(paths: Set<string>, signal: AbortSignal): Promise<void> {
    await this.#options.started();
    const histories = (): ChangeHistory[] => [...paths].flatMap((path) => this.#histories.get(path) ?? []);
    // Someone who saves at a steady pace saves again within this time.
    const ms = Math.max(MIN_PAUSE_MS, ...histories().map(({ longestGapMs }) => 2 * longestGapMs));
    await delay(ms, undefined, { signal, ref: false }).catch(() => {});
    if (signal.aborted) return;
    for (const history of histories()) {
      history.quietPauses++;
      history.changedAt = performance.now();
    }
    this.#restart([]);
  }
}
