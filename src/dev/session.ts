import { EventEmitter } from "node:events";
import { basename, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { loadProject, type Project, projectWith } from "../project/project.ts";
import { CONFIG_FILES } from "../project/root.ts";
import type { Report } from "../rules/live-protocol.ts";
import { shownPath } from "../support/paths.ts";
import { messageOf } from "../support/user-error.ts";
import { AppStatus } from "./app-status.ts";
import { printPageReport } from "./page-reports.ts";
import { HostWatch } from "./proxy/host-watch.ts";
import { Rerun } from "./rerun.ts";
import type { Terminal } from "./terminal.ts";
import { ServerLoop } from "./upstream/server-loop.ts";
import { tidyStack } from "./upstream/stacks.ts";
import { Supervisor } from "./upstream/supervisor.ts";
import type { PoolOptions } from "./upstream/worker-pool.ts";
import type { WorkerProcess } from "./upstream/worker-process.ts";
import type { ProjectWatcher } from "./watcher.ts";
import { WidgetFeed } from "./widget-feed.ts";
import type { WidgetStore } from "./widget-store.ts";

/** How long a request waits for a save to take effect before the version in place answers it. */
const SETTLE_DEADLINE_MS = 3000;
/** node_modules is too large to watch, so a missing package is looked for this often. */
const INSTALL_POLL_MS = 1000;
const INSTALL_FILES = /^(package(-lock)?\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?|tsconfig.*\.json)$/;

export interface SessionOptions extends Omit<PoolOptions, "onSpawn"> {
  live: boolean;
  terminal: Terminal;
}

/** A project under development: its widgets and its server, kept in step with its files. */
export class DevSession extends EventEmitter<{ change: ["widget" | "server" | "status"] }> {
  readonly supervisor: Supervisor;
  readonly status: AppStatus;
  readonly hosts: HostWatch;
  readonly #options: SessionOptions;
  readonly #server: ServerLoop;
  readonly #config = new Rerun(() => this.#loadConfig());
  readonly #feed: WidgetFeed;
  readonly #startedAt = Date.now();
  readonly #inputs = new Set<string>();
  #project: Project;
  #configError: string | undefined;
  #watcher: ProjectWatcher | undefined;
  #installPoll: NodeJS.Timeout | undefined;
  #deadline: Promise<unknown> | undefined;

  constructor(options: SessionOptions) {
    super();
    this.setMaxListeners(0);
    const { root, terminal } = options;
    this.#options = options;
    this.#project = projectWith(root);
    this.status = new AppStatus(root, terminal).on("inspected", () => this.emit("change", "status"));
    this.hosts = new HostWatch({ ...options, opensWidget: (tool) => this.status.opensWidget(tool) });
    this.supervisor = new Supervisor({
      ...options,
      onSpawn: (worker) => this.#listenTo(worker),
      prepare: (worker, { bundle }) => this.#feed.supply(worker, bundle?.takesWidgets === true),
      onFault: (text) => terminal.log("server", tidyStack(text, root), "error"),
    }).on("swap", ({ worker }) => {
      this.emit("change", "server");
      void this.status.inspect(worker);
    });
    this.#server = new ServerLoop(this.#project, {
      supervisor: this.supervisor,
      terminal,
      onBundled: (inputs) => this.#cover(inputs),
      onOutcome: () => this.emit("change", "status"),
    });
    this.#feed = new WidgetFeed(this.#project, options.live ? "live" : "production", terminal)
      .on("compiled", (inputs) => this.#cover(inputs))
      .on("set-changed", () => this.#onWidgetSetChange())
      .on("edited", (name) => {
        this.emit("change", "widget");
        if (this.supervisor.serving?.copiedWidgets.includes(name)) void this.#server.restart([]);
      });
    void this.#config.request();
  }

  get widgets(): WidgetStore {
    return this.#feed.store;
  }

  get project(): Project {
    return this.#project;
  }

  /** Why the server's latest sources are not serving. */
  get error(): string | undefined {
    return this.#configError ?? this.#server.error;
  }

  /** Resolves when the first attempt to start the server has ended. */
  async started(): Promise<void> {
    await this.#config.running;
    await this.#server.running;
  }

  async watch(): Promise<void> {
    const { root, terminal } = this.#options;
    const { ProjectWatcher } = await import("./watcher.ts");
    const onError = (error: unknown): void => terminal.log("watcher", messageOf(error), "warn");
    this.#watcher = new ProjectWatcher(root, this.#startedAt, (paths) => this.#onChange(paths), onError);
    this.#watcher.cover(this.#inputs);
    this.#installPoll = setInterval(() => this.#retryMissingPackages(), INSTALL_POLL_MS).unref();
  }

  /** The worker that should answer a request made now: every save made before it has taken effect, or had its time. */
  async currentWorker(): Promise<WorkerProcess> {
    await this.#watcher?.settled();
    const work = async (): Promise<unknown> => {
      await this.#config.running;
      await this.widgets.settled();
      return this.#server.running;
    };
    await Promise.race([work(), this.#deadline ?? work()]);
    return this.supervisor.acquire();
  }

  /** Resolves when every save made so far has taken effect, or had its time. */
  async settled(): Promise<void> {
    await this.currentWorker();
  }

  printReports(widget: string, reports: Report[]): void {
    const context = { ...this.#options, sourceMap: (url: string) => this.widgets.sourceMap(url) };
    for (const report of reports) printPageReport(widget, report, context);
  }

  async close(): Promise<void> {
    clearInterval(this.#installPoll);
    await Promise.all([
      this.#watcher?.close(),
      this.supervisor.close(),
      this.widgets.dispose(),
      this.#server.dispose(),
    ]);
  }

  #onChange(paths: string[]): void {
    const { root, configInputs } = this.#project;
    const isSetup = (path: string): boolean =>
      configInputs.includes(path) ||
      CONFIG_FILES.some((name) => path === join(root, name)) ||
      (path === join(root, basename(path)) && INSTALL_FILES.test(basename(path)));
    const serverPaths = paths.filter((path) => path === join(root, ".env") || this.#server.dependsOn(path));
    if (paths.some(isSetup) || this.#configError) void this.#config.request();
    else if (serverPaths.length > 0) void this.#server.restart(serverPaths.map((path) => shownPath(root, path)));
    // A server that hangs while loading must not make requests wait again at each save of a widget.
    const isWorthWaiting = this.#config.running || serverPaths.length > 0 || !this.#server.running;
    if (isWorthWaiting) this.#deadline = delay(SETTLE_DEADLINE_MS, undefined, { ref: false });
    this.#feed.onChange(paths);
  }

  async #loadConfig(): Promise<void> {
    const { root, terminal } = this.#options;
    const isFirst = this.supervisor.serving === undefined && !this.#server.running;
    const project = await loadProject(root).catch(messageOf);
    const error = typeof project === "string" ? project : undefined;
    if (error && error !== this.#configError) terminal.log("config", error, "error");
    if (error !== this.#configError) queueMicrotask(() => this.emit("change", "status"));
    this.#configError = error;
    if (typeof project === "string") {
      if (isFirst) await this.supervisor.deploy({ env: {} });
      return;
    }
    this.#project = project;
    this.status.rules = project.rules;
    this.#cover(project.configInputs);
    this.#server.reset(project);
    this.#feed.reset(project);
    void this.#server.restart(isFirst ? [] : ["project set-up"]).then(() => this.#feed.compileRest());
  }

  #onWidgetSetChange(): void {
    const { serving } = this.supervisor;
    if (!serving) return;
    if (this.#server.error || serving.version.bundle?.takesWidgets) void this.#server.restart([]);
    else void this.status.inspect(serving.worker);
    void this.#feed.compileRest();
    this.emit("change", "widget");
  }

  #listenTo(worker: WorkerProcess): void {
    worker.on("stderr", this.#options.terminal.write).on("message", (message) => {
      if (message.type === "event") this.status.print(message.event);
      if (message.type !== "page-reports") return;
      this.printReports(message.uri.replace(/^ui:\/\/widgets\/(.*)\.html$/, "$1"), message.reports);
    });
  }

  #cover(inputs: Iterable<string>): void {
    if (this.#watcher) this.#watcher.cover(inputs);
    else for (const input of inputs) this.#inputs.add(input);
  }

  #retryMissingPackages(): void {
    const lacksPackage = (error: string | undefined): boolean =>
      /Could not resolve|Cannot find (package|module)/.test(error ?? "");
    if (lacksPackage(this.#configError)) void this.#config.request();
    if (!this.#server.compiles && lacksPackage(this.#server.error)) void this.#server.restart([]);
    if (this.widgets.errors.some(lacksPackage)) this.widgets.recompile([]);
  }
}
