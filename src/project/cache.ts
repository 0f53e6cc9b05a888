import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";

/** A folder for generated modules, from which the project's packages resolve. It goes at exit, if not before. */
export class ScratchFolder {
  readonly #path: string;

  constructor(root: string) {
    const parent = join(root, "node_modules/.cache/mcp-app");
    mkdirSync(parent, { recursive: true });
    this.#path = mkdtempSync(join(parent, "run-"));
    process.setMaxListeners(0).once("exit", this.remove);
  }

  /** The path for a file in it. */
  file(name: string): string {
    // An install may have wiped node_modules.
    mkdirSync(this.#path, { recursive: true });
    return join(this.#path, name);
  }

  readonly remove = (): void => {
    process.off("exit", this.remove);
    rmSync(this.#path, { recursive: true, force: true });
  };
}
