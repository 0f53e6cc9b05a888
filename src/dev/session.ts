import { EventEmitter, once } from "node:events";
import { basename, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { FrameFinder } from "../diagnostics/finding.ts";
import { resourceUriOf } from "../diagnostics/rules/tool-rules.ts";
import type { Report } from "../host/reload/report.ts";
import { type ForeignServer, loadProject, type Project, projectWith } from "../project/project.ts";
import { CONFIG_FILES } from "../project/root.ts";
import { isInside, shownPath } from "../support/paths.ts";
import { messageOf } from "../support/user-error.ts";
import { AppStatus } from "./status/app-status.ts";
import { HostWatch } from "./status/host-watch.ts";
import { printPageReport } from "./status/page-reports.ts";
import type { Terminal } from "./status/terminal.ts";
import { Sources, type SourcesOptions } from "./upstream/sources.ts";
import { Supervisor } from "./upstream/supervisor.ts";
import { DataSaves } from "./watch/data-saves.ts";
import { Rerun } from "./watch/rerun.ts";
import { SelfWrites } from "./watch/self-writes.ts";
import type { ProjectWatcher } from "./watch/watcher.ts";
import { widgetFrames } from "./widgets/widget-frames.ts";
import { WidgetStore } from "./widgets/widget-store.ts";

/** How long a request waits for the config or the widgets to reload before the version in place answers it. */
const SETTLE_DEADLINE_MS = 3000;
/** node_modules is too large to watch, so a missing package is looked for this often. */
const INSTALL_POLL_MS = 1000;
const INSTALL_FILES = /^(package(-lock)?\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?|tsconfig.*\.json)$/;

export interface SessionOptions extends Omit<SourcesOptions, "widgets" | "onBundled" | "onEvent"> {
  live: boolean;
  /** Without names, scripts are exactly as a build has them, and errors have no source lines. */
  namesScripts: boolean;
  /** For dev's own requests to the server. */
  headers: Record<string, string>;
  /** From the command line. It takes the place of the config's. */
  server?: ForeignServer;
  /** Takes the place of `.env`. */
  envFile?: string;
}

function lacksPackage(error: string | undefined): boolean {
  return /Could not resolve|Cannot find (package|module)/.test(error ?? "");
}

/** A project under development: its widgets and its server, kept in step with its files. */
export class DevSession extends EventEmitter<{
  change: ["widget" | "server" | "status"];
  reachable: [origin: string];
}> {
  readonly isLive: boolean;
  readonly terminal: Terminal;
  readonly widgets: WidgetStore;
  readonly supervisor: Supervisor;
  readonly sources: Sources;
  readonly status: AppStatus;
  readonly hosts: HostWatch;
  /** Where dev can be reached, for a client on stdio, which has no address of its own for it. */
  readonly origin: Promise<string> = once(this, "reachable").then(([origin]) => origin);
  project: Project;
  readonly #options: SessionOptions;
  readonly #config = new Rerun(() => this.#loadConfig());
  readonly #selfWrites: SelfWrites;
  readonly #dataSaves: DataSaves;
  readonly #startedAt = Date.now();
  readonly #inputs = new Set<string>();
  #configError: string | undefined;
  #widgetErrors = "";
  #watcher: ProjectWatcher | undefined;
  #installPoll: NodeJS.Timeout | undefined;
  #deadline: Promise<unknown> = Promise.resolve();

  constructor(options: SessionOptions) {
    super();
    this.setMaxListeners(0);
    const { root, terminal, live, namesScripts } = options;
    this.#options = options;
    this.isLive = live;
    this.terminal = terminal;
    this.#dataSaves = new DataSaves(terminal);
    this.project = projectWith(root);
    this.#selfWrites = new SelfWrites(terminal);
    this.widgets = new WidgetStore(this.project, { mode: live ? "live" : "production", namesScripts, terminal })
      .on("compiled", (_name, inputs) => this.#cover(inputs))
      .on("compiled", () => this.#noteWidgetErrors())
      .on("set-changed", () => this.#onWidgetSetChange())
      .on("edited", (name) => this.#onWidgetEdit(name));
    this.status = new AppStatus({ ...options, widgets: this.widgets }).on("inspected", () =>
      this.emit("change", "status"),
    );
    this.hosts = new HostWatch({ ...options, opensWidget: (name) => this.#opensWidget(name) });
    this.sources = new Sources({
      ...options,
      widgets: this.widgets.supply,
      onBundled: (inputs) => this.#cover(inputs),
      onEvent: (event) => this.status.print(event),
    });
    this.supervisor = new Supervisor(terminal)
      .on("outcome", () => this.emit("change", "status"))
      .on("state", () => this.supervisor.state === "down" && this.status.noteDown())
      .on("swap", (deployment) => {
        this.#selfWrites.noteStart();
        void this.status.inspect(deployment);
        this.emit("change", "server");
      });
    void this.#config.request();
  }

  get isForeign(): boolean {
    return this.project.server !== undefined;
  }

  /** Why the server's latest sources are not serving. */
  get error(): string | undefined {
    return this.#configError ?? this.supervisor.error;
  }

  async configured(): Promise<void> {
    await this.#config.running;
  }

  /** Resolves when the first attempt to start the server has ended. */
  async started(): Promise<void> {
    await this.#config.running;
    await this.supervisor.running;
  }

  async watch(): Promise<void> {
    const { root, terminal } = this.#options;
    const { ProjectWatcher } = await import("./watch/watcher.ts");
    const onError = (error: unknown): void => terminal.log("watcher", messageOf(error), "warn");
    this.#watcher = new ProjectWatcher(root, this.#startedAt, (paths) => this.#onChange(paths), onError);
    this.#watcher.cover(this.#inputs);
    this.sources.keepSpare();
    this.#installPoll = setInterval(() => this.#retryMissingPackages(), INSTALL_POLL_MS).unref();
  }

  /** Resolves when every save made so far has taken effect, or had its time. */
  async settled(): Promise<void> {
    await this.#watcher?.settled();
    const applied = async (): Promise<void> => {
      await this.#config.running;
      await this.widgets.settled();
    };
    await Promise.race([applied(), this.#deadline]);
    await this.supervisor.settled();
  }

  readonly findFrames: FrameFinder = (stack) =>
    widgetFrames(stack, this.project.root, (url) => this.widgets.sourceMap(url));

  printReports(widget: string, reports: Report[]): void {
    const context = { terminal: this.terminal, findFrames: this.findFrames };
    for (const report of reports) printPageReport(widget, report, context);
  }

  async close(): Promise<void> {
    clearInterval(this.#installPoll);
    await this.supervisor.close();
    await Promise.all([this.#watcher?.close(), this.widgets.dispose(), this.sources.close()]);
  }

  #opensWidget(name: string): boolean {
    const tool = this.status.tool(name);
    return tool !== undefined && resourceUriOf(tool) !== undefined;
  }

  #isSetup(path: string): boolean {
    const { root, configInputs } = this.project;
    const name = basename(path);
    const isSetupName = CONFIG_FILES.includes(name) || INSTALL_FILES.test(name);
    return configInputs.includes(path) || (isSetupName && path === join(root, name));
  }

  #onChange(paths: string[]): void {
    const { root } = this.project;
    const { source, running } = this.supervisor;
    const serverFiles = paths
      .filter((path) => source?.dependsOn(path))
      .map((path) => shownPath(root, path))
      .filter((file) => this.#selfWrites.isSave(file, running !== undefined));
    if (this.#configError || paths.some((path) => this.#isSetup(path))) void this.#config.request();
    else if (serverFiles.length > 0) void this.supervisor.reload(serverFiles);
    else this.#noteDataSaves(paths);
    this.#deadline = delay(SETTLE_DEADLINE_MS, undefined, { ref: false });
    this.widgets.onChange(paths);
  }

  #noteDataSaves(paths: string[]): void {
    const { root, widgetFolder } = this.project;
    const { app } = this.sources;
    for (const path of paths) {
      if (!app || app.dependsOn(path) || isInside(widgetFolder, path)) continue;
      this.#dataSaves.note(shownPath(root, path), (name) => app.mentions(name));
    }
  }

  async #loadConfig(): Promise<void> {
    const { root, terminal, server, envFile } = this.#options;
    const isFirst = this.supervisor.source === undefined;
    let error: string | undefined;
    try {
      const loaded = { ...(await loadProject(root)), ...(envFile && { envFile }) };
      const project = server ? { ...loaded, server: { watch: loaded.server?.watch, ...server } } : loaded;
      this.supervisor.source = await this.sources.of(project);
      this.project = project;
    } catch (cause) {
      error = messageOf(cause);
    }
    if (error && error !== this.#configError) terminal.log("config", error, "error");
    if (error !== this.#configError) queueMicrotask(() => this.emit("change", "status"));
    this.#configError = error;
    if (error && !isFirst) return;
    if (!error) {
      this.status.rules = this.project.rules;
      this.#cover(this.project.configInputs);
      this.widgets.reset(this.project);
    }
    void this.supervisor.reload(isFirst ? [] : ["project set-up"]);
  }

  #noteWidgetErrors(): void {
    const before = this.#widgetErrors;
    this.#widgetErrors = this.widgets.errors.join();
    if (this.#widgetErrors !== before) this.emit("change", "status");
  }

  #onWidgetEdit(name: string): void {
    this.emit("change", "widget");
    if (this.supervisor.deployment?.server.app?.copiedWidgets.includes(name)) void this.supervisor.reload();
  }

  #onWidgetSetChange(): void {
    const { deployment, error } = this.supervisor;
    const { app } = this.sources;
    if (app && (error || app.takesWidgets)) void this.supervisor.reload();
    else if (deployment) void this.status.inspect(deployment);
    void this.started().then(() => this.widgets.compileRest());
    this.#noteWidgetErrors();
    this.emit("change", "widget");
  }

  #cover(inputs: Iterable<string>): void {
    if (this.#watcher) this.#watcher.cover(inputs);
    else for (const input of inputs) this.#inputs.add(input);
  }

  #retryMissingPackages(): void {
    if (lacksPackage(this.#configError)) void this.#config.request();
    if (this.sources.app?.compiles === false && lacksPackage(this.supervisor.error)) void this.supervisor.reload();
    if (this.widgets.errors.some(lacksPackage)) this.widgets.onChange([]);
  }
}
