import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { foldersUpFrom } from "../support/paths.ts";
import { messageOf, UserError } from "../support/user-error.ts";

export function temporaryFolder(): string {
  try {
    return mkdtempSync(join(realpathSync(tmpdir()), "mcp-app-run-"));
  } catch (error) {
    throw new UserError(`Cannot write to ${tmpdir()}: ${messageOf(error)}. Set TMPDIR to a folder that you can write.`);
  }
}

/** Where Node looks for the project's packages, outermost first. The project's own may be installed later. */
function packageFolders(root: string): string[] {
  const above = foldersUpFrom(root).slice(1);
  const installed = above.map((folder) => join(folder, "node_modules")).filter(existsSync);
  return [...installed.reverse(), join(root, "node_modules")];
}

/**
 * A folder for generated modules, from which the project's packages resolve. It goes at exit, if not before.
 * It lies outside the project, which may be read-only, and whose node_modules an install may be replacing.
 */
export class ScratchFolder {
  readonly #top = temporaryFolder();
  readonly #packageFolders: string[];
  readonly #path: string;

  constructor(root: string) {
    this.#packageFolders = packageFolders(root);
    this.#path = this.#level(this.#packageFolders.length - 1);
    process.setMaxListeners(0).once("exit", this.remove);
  }

  /** The path for a file in it. */
  file(name: string): string {
    // Not just once: the system clears old temporary files, and dev may run for days.
    if (!existsSync(this.#path)) this.#linkPackages();
    return join(this.#path, name);
  }

  readonly remove = (): void => {
    process.off("exit", this.remove);
    rmSync(this.#top, { recursive: true, force: true });
  };

  #level(depth: number): string {
    return join(this.#top, "in/".repeat(depth + 1));
  }

  /** Nests one link for each node_modules, so that even `import(name)` finds what it would find in the project. */
  #linkPackages(): void {
    rmSync(this.#level(0), { recursive: true, force: true });
    mkdirSync(this.#path, { recursive: true, mode: 0o700 });
    for (const [depth, folder] of this.#packageFolders.entries()) {
      try {
        symlinkSync(folder, join(this.#level(depth), "node_modules"), "junction");
      } catch {
        // Some file systems have no links. Only a name that is computed at run time needs them.
      }
    }
  }
}
