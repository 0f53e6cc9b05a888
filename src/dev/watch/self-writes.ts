import type { Terminal } from "../status/terminal.ts";

/** A file that changes this soon after a restart began may have been written by the server. */
const SUSPECT_MS = 1500;
const MOST_IN_A_ROW = 3;
const CODE = /\.([cm]?[jt]sx?|py|go|rs|rb|java|cs|php)$/i;

/** Ends the loop of a server that writes a file which it also loads, as each restart would cause the next. */
export class SelfWrites {
  readonly #terminal: Terminal;
  readonly #inARow = new Map<string, number>();
  #lastStart = Number.NEGATIVE_INFINITY;

  constructor(terminal: Terminal) {
    this.#terminal = terminal;
  }

  noteStart(): void {
    this.#lastStart = performance.now();
  }

  /** Whether a change to this file should restart the server. */
  isSave(file: string, isRestarting: boolean): boolean {
    if (CODE.test(file)) return true;
    const before = this.#inARow.get(file) ?? 0;
    const isSuspect = isRestarting || performance.now() - this.#lastStart < SUSPECT_MS;
    if (!isSuspect) {
      if (before < MOST_IN_A_ROW) this.#inARow.delete(file);
      return true;
    }
    this.#inARow.set(file, before + 1);
    if (before + 1 === MOST_IN_A_ROW) {
      const cause = `${file} changes each time the server starts, so such a change no longer restarts it.`;
      this.#terminal.log("server", `${cause}\nRead that file at run time, and don't import or watch it.`, "warn");
    }
    return before + 1 < MOST_IN_A_ROW;
  }
}
