import { basename } from "node:path";
import type { Terminal } from "../status/terminal.ts";

/** What people edit by hand. A database changes all the time, and never needs a reload. */
const TEXT_DATA = /\.(jsonc?|ya?ml|toml|[ct]sv|txt|md|sql|xml|html|hbs|ejs)$/i;

/**
 * Says once for each data file that its save reloads nothing. A reload can't be the answer, as the server may have
 * written the file itself.
 */
export class DataSaves {
  readonly #terminal: Terminal;
  readonly #told = new Set<string>();

  constructor(terminal: Terminal) {
    this.#terminal = terminal;
  }

  note(file: string, isInServerCode: (name: string) => boolean): void {
    if (!TEXT_DATA.test(file) || this.#told.has(file) || !isInServerCode(basename(file))) return;
    this.#told.add(file);
    const fix = "If the server reads it only as it starts, save any server file to read it again.";
    this.#terminal.log("server", `${file} changed, but a data file doesn't reload the server.\n${fix}`);
  }
}
