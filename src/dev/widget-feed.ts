import { EventEmitter } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import type { Mode } from "../compiler/compilation.ts";
import type { Project } from "../project/project.ts";
import { isInside } from "../support/paths.ts";
import type { Terminal } from "./terminal.ts";
import type { WorkerProcess } from "./upstream/worker-process.ts";
import { WidgetStore } from "./widget-store.ts";

/** Lets the first requests go ahead of compiles that nobody waits for. */
const BACKGROUND_DELAY_MS = 50;

interface Events {
  compiled: [inputs: Set<string>];
  edited: [name: string];
  /** Widgets were added or removed. */
  "set-changed": [];
}

/** Keeps the running workers supplied with the project's current widgets. */
export class WidgetFeed extends EventEmitter<Events> {
  store: WidgetStore;
  readonly #mode: Mode;
  readonly #terminal: Terminal;
  readonly #workers = new Set<WorkerProcess>();
  #folder: string;

  constructor(project: Project, mode: Mode, terminal: Terminal) {
    super();
    this.#mode = mode;
    this.#terminal = terminal;
    this.#folder = project.widgetFolder;
    this.store = this.#newStore(project);
  }

  /** Starts afresh, after a change to the config or the installed packages. */
  reset(project: Project): void {
    void this.store.dispose();
    this.#folder = project.widgetFolder;
    this.store = this.#newStore(project);
    this.store.rescan();
    this.#announceSet();
  }

  onChange(paths: string[]): void {
    const isNewOrGone = (path: string): boolean => isInside(this.#folder, path) && !this.store.isSource(path);
    if (paths.some(isNewOrGone) && this.store.rescan()) this.#announceSet();
    this.store.recompile(paths);
  }

  /** A worker asks for each widget when it needs it, unless its code may call `widgetHtml`, which cannot wait. */
  async supply(worker: WorkerProcess, needsAll: boolean): Promise<void> {
    const documents = needsAll ? await this.store.documents() : [];
    this.#workers.add(worker);
    void worker.exited.then(() => this.#workers.delete(worker));
    worker.on("message", async (message) => {
      if (message.type === "need-widget") worker.sendWidgets([await this.store.document(message.name)]);
    });
    worker.sendWidgets(documents, { names: this.store.names });
  }

  /** Compiles what nobody has read yet, so that its errors show. */
  async compileRest(): Promise<void> {
    const { store } = this;
    await delay(BACKGROUND_DELAY_MS);
    for (const name of store.names) await store.document(name);
  }

  #announceSet(): void {
    for (const worker of this.#workers) worker.sendWidgets([], { names: this.store.names, announce: true });
    this.emit("set-changed");
  }

  #newStore(project: Project): WidgetStore {
    return new WidgetStore({
      project,
      mode: this.#mode,
      terminal: this.#terminal,
      onCompiled: (document, inputs, isEdit) => {
        for (const worker of this.#workers) worker.sendWidgets([document], { announce: true });
        this.emit("compiled", inputs);
        if (isEdit) this.emit("edited", document.name);
      },
    });
  }
}
