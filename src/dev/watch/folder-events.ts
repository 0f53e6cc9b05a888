import { type FSWatcher, watch } from "node:fs";
import { join } from "node:path";

/** Names each entry of some folders that the system says was touched, at once and however often. */
export class FolderEvents {
  readonly #watchers = new Map<string, FSWatcher>();
  readonly #onTouch: (path: string) => void;

  constructor(onTouch: (path: string) => void) {
    this.#onTouch = onTouch;
  }

  follow(folder: string): void {
    this.forget(folder);
    try {
      const watcher = watch(folder, (event, name) => name && this.#hear(event, join(folder, name)));
      this.#watchers.set(
        folder,
        watcher.on("error", () => this.forget(folder)),
      );
    } catch {
      // The folder is gone again, or can't be watched, which chokidar reports.
    }
  }

  forget(folder: string): void {
    this.#watchers.get(folder)?.close();
    this.#watchers.delete(folder);
  }

  close(): void {
    for (const folder of this.#watchers.keys()) this.forget(folder);
  }

  #hear(event: string, path: string): void {
    // A watcher stays with a folder that was replaced, not with its name.
    if (event === "rename" && this.#watchers.has(path)) this.follow(path);
    this.#onTouch(path);
  }
}
