import { readFileSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { type FSWatcher, watch } from "chokidar";
import { shortHash } from "../support/hash.ts";
import { isInPackage, isInside } from "../support/paths.ts";

/** An editor that saves in steps leaves the file empty or missing for a moment. */
const HALF_SAVED_MS = 60;
/** One save raises several events. Past this, the same content again is a deliberate save. */
const ECHO_MS = 250;
const LARGEST_COMPARED_BYTES = 2_000_000;
const IGNORED = /(^|[\\/])(node_modules|\.(?!env$)[^\\/]+)($|[\\/])|^(dist|coverage)($|[\\/])|(~|\.swp|\.tmp|\.log)$/;

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

function signatureOf(path: string): string | undefined {
  const stats = statOf(path);
  if (!stats?.isFile()) return stats && `folder ${stats.ino}`;
  try {
    return stats.size > LARGEST_COMPARED_BYTES ? `${stats.size} ${stats.mtimeMs}` : shortHash(readFileSync(path));
  } catch {
    return undefined;
  }
}

/** Tells which of a project's files were saved, added or removed, as soon as each is whole. */
export class ProjectWatcher {
  readonly #root: string;
  readonly #watcher: FSWatcher;
  readonly #onChange: (paths: string[]) => void;
  readonly #extras = new Set<string>();
  readonly #seen = new Map<string, { signature: string | undefined; at: number }>();
  readonly #touched = new Set<string>();
  #flushing: Promise<void> | undefined;

  constructor(root: string, since: number, onChange: (paths: string[]) => void, onError: (error: unknown) => void) {
    this.#root = root;
    this.#onChange = onChange;
    this.#watcher = watch(root, {
      ignored: (path) => this.#isIgnored(resolve(path)),
      atomic: false,
      ignorePermissionErrors: true,
    });
    // chokidar's own "change" drops a second save within 50 ms, so the raw events decide.
    this.#watcher.on("raw", (_event, name, details) => {
      const watched = (details as { watchedPath?: string }).watchedPath;
      if (watched)
        this.#touch(
          name && (basename(watched) !== name || statOf(watched)?.isDirectory()) ? join(watched, name) : watched,
        );
    });
    // This also catches what was saved between our start and the end of the first scan.
    let isScanned = false;
    this.#watcher.on("ready", () => (isScanned = true));
    this.#watcher.on("all", (event, path, stats) => {
      const isOld = event.startsWith("add") && (!isScanned || this.#extras.has(path)) && (stats?.ctimeMs ?? 0) < since;
      if (!isOld && path !== root) this.#touch(path, true);
    });
    this.#watcher.on("error", onError);
  }

  /** Adds the inputs that lie outside the project, or in a folder that is otherwise skipped. */
  cover(inputs: Iterable<string>): void {
    for (const path of inputs) {
      if (this.#extras.has(path) || isInPackage(path) || (isInside(this.#root, path) && !this.#isIgnored(path)))
        continue;
      this.#extras.add(path).add(dirname(path));
      // The folder, since a save by rename replaces the file.
      this.#watcher.add(dirname(path));
    }
  }

  /** Resolves once every save that has been made is passed on. */
  async settled(): Promise<void> {
    await new Promise(setImmediate);
    await this.#flushing;
  }

  close(): Promise<void> {
    return this.#watcher.close();
  }

  #isIgnored(path: string): boolean {
    return !this.#extras.has(path) && (!isInside(this.#root, path) || IGNORED.test(relative(this.#root, path)));
  }

  #touch(path: string, isLate = false): void {
    if (
      this.#isIgnored(path) ||
      (isLate && this.#seen.has(path) && this.#seen.get(path)?.signature === signatureOf(path))
    )
      return;
    this.#touched.add(path);
    this.#flushing ??= this.#flush();
  }

  async #flush(): Promise<void> {
    await new Promise(setImmediate);
    const isHalfSaved = (path: string): boolean => !statOf(path)?.size && !/\.tmp|^\d+$|___jb_/.test(basename(path));
    for (let waited = 0; waited < HALF_SAVED_MS && [...this.#touched].some(isHalfSaved); waited += 2) {
      await delay(2);
    }
    const changed = [...this.#touched].filter((path) => {
      const [before, signature, at] = [this.#seen.get(path), signatureOf(path), performance.now()];
      if (before && before.signature === signature && at - before.at < ECHO_MS) return false;
      this.#seen.set(path, { signature, at });
      return true;
    });
    for (const [path, { signature, at }] of this.#seen)
      if (!signature && performance.now() - at > ECHO_MS) this.#seen.delete(path);
    this.#touched.clear();
    this.#flushing = undefined;
    if (changed.length > 0) this.#onChange(changed);
  }
}
