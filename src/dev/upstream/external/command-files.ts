import { existsSync, readFileSync } from "node:fs";
import picomatch from "picomatch";
import type { Project } from "../../../project/project.ts";
import { shortHash } from "../../../support/hash.ts";
import { isInside, shownPath } from "../../../support/paths.ts";
import { CODE_FILE, OUTPUT_FOLDERS, SCRIPT_FILE } from "../../watch/code-files.ts";
import { entryFiles, importedFiles } from "./entry-files.ts";

const MANIFESTS = picomatch("{pyproject.toml,requirements*.txt,uv.lock,go.mod,Cargo.toml,Gemfile.lock}");
const TESTS = ["**/{test,tests,__tests__}/**", "**/*.{test,spec}.*", "**/test_*.py", "**/*_test.go"];

const isOutput = (file: string): boolean => OUTPUT_FOLDERS.includes(file.replace(/^\.\//, "").split("/")[0] ?? "");

function matcher(globs: string[], excluded: string[] = []): (file: string) => boolean {
  // A folder stands for all that is in it.
  const withContents = (list: string[]): string[] => list.flatMap((glob) => [glob, `${glob.replace(/\/$/, "")}/**`]);
  return picomatch(withContents(globs), { dot: true, nocase: true, ignore: withContents(excluded) });
}

/** A build's output counts only if a glob names its folder. Or a command that builds would restart itself. */
function watchMatcher(watch: string[]): (file: string) => boolean {
  const wanted = watch.filter((glob) => !glob.startsWith("!"));
  const excluded = watch.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  const matches = matcher(wanted, excluded);
  const matchesOutput = matcher(wanted.filter(isOutput), excluded);
  return (file) => (isOutput(file) ? matchesOutput(file) : matches(file));
}

function hashOf(path: string): string | undefined {
  try {
    const bytes = readFileSync(path);
    return bytes.length > 0 ? shortHash(bytes) : undefined;
  } catch {
    return undefined;
  }
}

/** The files whose saves need a restart of a command. */
export class CommandFiles {
  readonly #project: Project;
  readonly #command: string[];
  readonly #isListed: ((file: string) => boolean) | undefined;
  readonly #isTest = matcher(TESTS);
  readonly #imported = new Set<string>();
  readonly #outputHashes = new Map<string, string | undefined>();

  constructor(project: Project, command: string[], watch: string[] | undefined) {
    this.#project = project;
    this.#command = command;
    this.#isListed = watch && watchMatcher(watch);
  }

  /** Finds what the server imports now. What it imported before still counts, as a broken file hides its imports. */
  async scan(): Promise<void> {
    const { root } = this.#project;
    if (this.#isListed) return;
    for (const path of await importedFiles(root, entryFiles(root, this.#command))) {
      if (!this.#imported.has(path) && isOutput(shownPath(root, path))) this.#outputHashes.set(path, hashOf(path));
      this.#imported.add(path);
    }
  }

  /** Ask once for each change. */
  needsRestart(path: string): boolean {
    const file = shownPath(this.#project.root, path);
    if (file === ".env") return true;
    const isUsed = this.#isListed?.(file) ?? (MANIFESTS(file) || this.isServerCode(path));
    return isUsed && (!isOutput(file) || this.#hasNewOutput(path));
  }

  /** Code only: a server that writes its data or logs into the project must not restart itself. */
  isServerCode(path: string): boolean {
    if (this.#isListed || !this.#isCode(path)) return this.#imported.has(path) && SCRIPT_FILE.test(path);
    // With no folder of widgets, a script that the server doesn't import may be a widget's.
    return !SCRIPT_FILE.test(path) || this.#imported.has(path) || existsSync(this.#project.widgetFolder);
  }

  /** Whether this is a script that the command may run, though neither it nor package.json names a file of code. */
  isUndecided(path: string): boolean {
    if (this.#isListed || this.#imported.size > 0 || !this.#isCode(path) || this.isServerCode(path)) return false;
    return !this.#command.some((word) => CODE_FILE.test(word));
  }

  #isCode(path: string): boolean {
    const { root, widgetFolder } = this.#project;
    const file = shownPath(root, path);
    return CODE_FILE.test(file) && !isOutput(file) && !this.#isTest(file) && !isInside(widgetFolder, path);
  }

  /** A build removes its files, and writes them again even if they are the same. */
  #hasNewOutput(path: string): boolean {
    const hash = hashOf(path);
    if (hash === undefined || hash === this.#outputHashes.get(path)) return false;
    this.#outputHashes.set(path, hash);
    return true;
  }
}
