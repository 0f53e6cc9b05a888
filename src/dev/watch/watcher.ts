import { readFileSync, type Stats, statSync } from "node:fs";
import { basename, dirname, relative, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { type FSWatcher, watch } from "chokidar";
import { shortHash } from "../../support/hash.ts";
import { isInPackage, isInside } from "../../support/paths.ts";
import { FolderEvents } from "./folder-events.ts";

/** An editor that saves in steps leaves the file empty or missing for a moment. */
const HALF_SAVED_MS = 60;
/** One save raises several events. Past this, the same content again is a deliberate save. */
const ECHO_MS = 250;
const LARGEST_COMPARED_BYTES = 2_000_000;
/** chokidar drops a file's changes for 50 ms after it has told of one. */
const RECHECK_MS = 70;
const IGNORED = [
  /(^|[\\/])(node_modules|__pycache__|site-packages|\.(?!env$)[^\\/]+)($|[\\/])/,
  // Only at the root, as a widget may have one of these names.
  /^(dist|coverage|build|target|obj|venv)($|[\\/])/,
  /(~|\.swp|\.tmp|\.log)$/,
];
/** Editors make these beside a file that they save, and remove them for good. */
const SCRATCH_NAME = /\.tmp|^\d+$|___jb_/;

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

function isHalfSaved(path: string): boolean {
  const stats = statOf(path);
  // Size says nothing of a folder: on Windows it is always 0.
  const isMissingOrEmpty = !stats || (stats.isFile() && stats.size === 0);
  return isMissingOrEmpty && !SCRATCH_NAME.test(basename(path));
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
  /** When each path that is yet to be passed on was first touched. */
  readonly #touched = new Map<string, number>();
  readonly #rechecks = new Map<string, NodeJS.Timeout>();
  readonly #folders = new FolderEvents((path) => this.#touch(path));
  #flushing: Promise<void> | undefined;

  constructor(root: string, since: number, onChange: (paths: string[]) => void, onError: (error: unknown) => void) {
    this.#root = root;
    this.#onChange = onChange;
    this.#watcher = watch(root, {
      ignored: (path) => this.#isIgnored(resolve(path)),
      atomic: false,
      ignorePermissionErrors: true,
    });
    // chokidar finds the folders, follows links and can poll. Its events come late, so the folders' own lead.
    this.#watcher.on("addDir", (folder) => this.#folders.follow(folder));
    this.#watcher.on("unlinkDir", (folder) => statOf(folder) || this.#folders.forget(folder));
    this.#watcher.on("change", (path) => this.#recheckSoon(path));
    // This also catches what was saved between our start and the end of the first scan.
    let isScanned = false;
    this.#watcher.on("ready", () => (isScanned = true));
    this.#watcher.on("all", (event, path, stats) => {
      const isOld = event.startsWith("add") && (!isScanned || this.#extras.has(path)) && (stats?.ctimeMs ?? 0) < since;
      if (!isOld && path !== root) this.#touchIfChanged(path);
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
    this.#folders.close();
    for (const timer of this.#rechecks.values()) clearTimeout(timer);
    return this.#watcher.close();
  }

  #isIgnored(path: string): boolean {
    if (this.#extras.has(path)) return false;
    return !isInside(this.#root, path) || IGNORED.some((pattern) => pattern.test(relative(this.#root, path)));
  }

  /** For a linked file, whose saves raise no event in the folder of its link. */
  #recheckSoon(path: string): void {
    clearTimeout(this.#rechecks.get(path));
    const recheck = (): void => {
      this.#rechecks.delete(path);
      if (this.#seen.has(path)) this.#touchIfChanged(path);
    };
    this.#rechecks.set(path, setTimeout(recheck, RECHECK_MS));
  }

  #touchIfChanged(path: string): void {
    const seen = this.#seen.get(path);
    if (!seen || seen.signature !== signatureOf(path)) this.#touch(path);
  }

  #touch(path: string): void {
    if (this.#isIgnored(path)) return;
    if (!this.#touched.has(path)) this.#touched.set(path, performance.now());
    this.#flushing ??= this.#flush();
  }

  /** The touched files that may be in the middle of a save. */
  #unfinished(): string[] {
    const isRecent = (at: number): boolean => performance.now() - at < HALF_SAVED_MS;
    return [...this.#touched].filter(([path, at]) => isRecent(at) && isHalfSaved(path)).map(([path]) => path);
  }

  /** Notes a file's content, and tells whether it is more than the echo of a save that was passed on. */
  #isNews(path: string): boolean {
    const before = this.#seen.get(path);
    const now = { signature: signatureOf(path), at: performance.now() };
    if (before && before.signature === now.signature && now.at - before.at < ECHO_MS) return false;
    this.#seen.set(path, now);
    return true;
  }

  async #flush(): Promise<void> {
    await new Promise(setImmediate);
    const deadline = performance.now() + HALF_SAVED_MS;
    while (performance.now() < deadline && this.#unfinished().length > 0) await delay(2);

    const unfinished = new Set(this.#unfinished());
    const ready = [...this.#touched.keys()].filter((path) => !unfinished.has(path));
    for (const path of ready) this.#touched.delete(path);
    const changed = ready.filter((path) => this.#isNews(path));
    for (const [path, { signature, at }] of this.#seen)
      if (!signature && performance.now() - at > ECHO_MS) this.#seen.delete(path);
    this.#flushing = unfinished.size > 0 ? this.#flush() : undefined;
    if (changed.length > 0) this.#onChange(changed);
  }
}
