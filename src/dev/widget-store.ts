import { existsSync } from "node:fs";
import type { Mode } from "../compiler/compilation.ts";
import { Libraries } from "../compiler/libraries.ts";
import type { WidgetCompiler } from "../compiler/widget-compiler.ts";
import type { Project } from "../project/project.ts";
import { findWidgets } from "../project/widget-files.ts";
import { messageOf } from "../support/user-error.ts";
import { Rerun } from "./rerun.ts";
import { elapsed, type Terminal } from "./terminal.ts";
import type { WidgetDocument } from "./upstream/worker-process.ts";

const KEPT_SOURCE_MAPS = 50;

interface Entry extends WidgetDocument {
  file: string;
  compiler?: WidgetCompiler;
  rerun: Rerun;
  /** Undefined until it is first compiled. */
  inputs?: Set<string>;
  sourceMaps: Map<string, string>;
  /** Whether the user saved one of its files since it was last compiled. */
  wasSaved?: boolean;
}

export interface WidgetStoreOptions {
  project: Project;
  mode: Mode;
  terminal: Terminal;
  onCompiled(document: WidgetDocument, inputs: Set<string>, isEdit: boolean): void;
}

/** The current state of every widget. A save recompiles only the widgets that it touches. */
export class WidgetStore {
  readonly #options: WidgetStoreOptions;
  readonly #entries = new Map<string, Entry>();
  readonly #libraries: Libraries;
  #scanError: string | undefined;

  constructor(options: WidgetStoreOptions) {
    this.#options = options;
    this.#libraries = new Libraries(options.project.root, options.mode);
  }

  get names(): string[] {
    return [...this.#entries.keys()].sort();
  }

  get errors(): string[] {
    return [this.#scanError, ...[...this.#entries.values()].map(({ error }) => error)].flatMap((error) => error ?? []);
  }

  /** Looks for widgets that were added, moved or removed. Gives whether there were any. */
  rescan(): boolean {
    const { project, terminal } = this.#options;
    let files: Map<string, string>;
    try {
      files = findWidgets(project);
      this.#scanError = undefined;
    } catch (error) {
      if (this.#scanError !== messageOf(error)) terminal.log("widgets", messageOf(error), "error");
      this.#scanError = messageOf(error);
      return false;
    }
    const gone = [...this.#entries.values()].filter(({ name, file }) => files.get(name) !== file);
    for (const { name, compiler } of gone) {
      this.#entries.delete(name);
      void compiler?.dispose();
    }
    const added = [...files].filter(([name]) => !this.#entries.has(name));
    for (const [name, file] of added) {
      const entry: Entry = {
        name,
        file,
        parts: [],
        sourceMaps: new Map(),
        rerun: new Rerun(() => this.#compile(entry)),
      };
      this.#entries.set(name, entry);
    }
    return gone.length + added.length > 0;
  }

  /** Whether a path is a file that a widget was compiled from, and is still there. */
  isSource(path: string): boolean {
    return [...this.#entries.values()].some(({ inputs }) => inputs?.has(path)) && existsSync(path);
  }

  /** Any file may matter to a widget that doesn't compile, or whose inputs are just being found. */
  recompile(paths: string[]): void {
    for (const entry of this.#entries.values()) {
      const { inputs, error, rerun } = entry;
      const isTouched = paths.some((path) => inputs?.has(path));
      entry.wasSaved ||= isTouched;
      if (error || rerun.running || isTouched) void rerun.request();
    }
  }

  async document(name: string): Promise<WidgetDocument> {
    const entry = this.#entries.get(name);
    if (!entry) return { name, parts: [], error: `The widget ${name} was removed.` };
    await (entry.rerun.running ?? (entry.inputs ? undefined : entry.rerun.request()));
    return entry;
  }

  documents(): Promise<WidgetDocument[]> {
    return Promise.all(this.names.map((name) => this.document(name)));
  }

  /** Resolves when every edit has been compiled. First compiles don't count: a read waits for its own. */
  settled(): Promise<unknown> {
    return Promise.all([...this.#entries.values()].flatMap(({ inputs, rerun }) => (inputs && rerun.running) || []));
  }

  sourceMap(url: string): string | undefined {
    return [...this.#entries.values()].find(({ sourceMaps }) => sourceMaps.has(url))?.sourceMaps.get(url);
  }

  async dispose(): Promise<void> {
    const entries = [...this.#entries.values()];
    this.#entries.clear();
    await Promise.all(
      entries.map((entry) => Promise.resolve(entry.rerun.running).then(() => entry.compiler?.dispose())),
    );
  }

  async #compile(entry: Entry): Promise<void> {
    const { project, mode, terminal, onCompiled } = this.#options;
    // The HTML parser loads now, not before the first tools/list.
    entry.compiler ??= new (await import("../compiler/widget-compiler.ts")).WidgetCompiler(
      project,
      mode,
      this.#libraries,
    );
    const started = performance.now();
    const outcome = await entry.compiler.compile(entry.file).catch(messageOf);
    if (this.#entries.get(entry.name) !== entry) return;
    const isEdit = entry.inputs !== undefined;
    // Most widgets are never edited in a session, and need not keep an incremental build in memory.
    if (!isEdit) void entry.compiler.dispose();
    if (typeof outcome === "string") {
      // The file may have been read in the middle of a save.
      if (entry.rerun.isSuperseded || (outcome === entry.error && !entry.wasSaved)) return;
      entry.wasSaved = false;
      entry.error = outcome;
      entry.inputs ??= new Set([entry.file]);
      onCompiled(entry, entry.inputs, isEdit);
      return terminal.log(`widget ${entry.name}`, outcome, "error");
    }
    // A page that was patched in place still runs code of earlier compiles.
    const sourceMaps = [...entry.sourceMaps].filter(([url]) => !outcome.sourceMaps.has(url)).slice(-KEPT_SOURCE_MAPS);
    Object.assign(entry, outcome, { error: undefined, sourceMaps: new Map([...sourceMaps, ...outcome.sourceMaps]) });
    onCompiled(entry, outcome.inputs, isEdit);
    if (isEdit) terminal.log(`widget ${entry.name}`, `rebuilt in ${elapsed(started)}`);
  }
}
