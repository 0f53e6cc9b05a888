import { rmSync } from "node:fs";
import { join } from "node:path";
import { type DevServerBundle, DevServerBundler } from "../../../compiler/server/dev-server-bundle.ts";
import { ScratchFolder } from "../../../project/cache.ts";
import { readEnv } from "../../../project/env.ts";
import type { Project } from "../../../project/project.ts";
import { runningDevNote } from "../../../project/running-dev.ts";
import type { Source, Start, Version } from "../upstream.ts";
import type { DebuggerPort } from "./debugger-port.ts";
import { loadApp, type WidgetSupply } from "./load-app.ts";
import type { WorkerPool } from "./worker-pool.ts";

const LOAD_DEADLINE_MS = 15_000;
const KEPT_BUNDLES = 20;

export interface AppSourceOptions {
  pool: WorkerPool;
  widgets: WidgetSupply;
  debuggerPort?: DebuggerPort;
  onBundled(inputs: Set<string>): void;
}

/** The app that the project's entry exports. Each version is a bundle of its sources, which runs in a worker. */
export class AppSource implements Source {
  readonly isForeign = false;
  readonly recovery = "It will start on the next save that fixes this.";
  /** Whether its code may call `widgetHtml`. */
  takesWidgets = false;
  readonly #options: AppSourceOptions;
  readonly #scratch: ScratchFolder;
  #project: Project;
  #bundler: DevServerBundler;
  /** Undefined while the sources are being bundled, or don't compile. */
  #inputs: Set<string> | undefined;
  #code = "";
  #bundleFiles = new Set<string>();

  constructor(project: Project, options: AppSourceOptions) {
    this.#options = options;
    this.#project = project;
    this.#scratch = new ScratchFolder(project.root);
    this.#bundler = new DevServerBundler(project, this.#scratch);
  }

  get compiles(): boolean {
    return this.#inputs !== undefined;
  }

  dependsOn(path: string): boolean {
    if (path === join(this.#project.root, ".env")) return true;
    return this.#inputs?.has(path) ?? /\.([cm]?[jt]sx?|json)$/i.test(path);
  }

  mentions(text: string): boolean {
    return this.#code.includes(text);
  }

  /** Starts afresh, after a change to the config or the installed packages. */
  reset(project: Project): void {
    void this.#bundler.dispose();
    this.#project = project;
    this.#bundler = new DevServerBundler(project, this.#scratch);
    // A spare may have imported packages that an install has since replaced.
    this.#options.pool.dropSpares();
  }

  async prepare(): Promise<Version> {
    const env = readEnv(this.#project.root, this.#project.envFile);
    // The worker's own start overlaps the bundling.
    this.#options.pool.expectNeed(env);
    // Until this ends, any source file may turn out to be an input.
    this.#inputs = undefined;
    const bundle = await this.#bundler.bundle();
    this.#inputs = bundle.inputs;
    this.#code = bundle.code;
    this.takesWidgets = bundle.takesWidgets;
    this.#options.onBundled(bundle.inputs);
    this.#keep(bundle.file);
    return { start: ({ signal }) => this.#start(bundle, env, signal) };
  }

  async dispose(): Promise<void> {
    await this.#bundler.dispose();
    this.#scratch.remove();
  }

  async #start(bundle: DevServerBundle, env: Record<string, string>, signal: AbortSignal): Promise<Start> {
    const { pool, widgets, debuggerPort } = this.#options;
    const { root } = this.#project;
    this.#keep(bundle.file);
    const worker = pool.take(env);
    const abandon = (): void => worker.kill();
    signal.addEventListener("abort", abandon);
    await debuggerPort?.adopt(worker);
    // A debugger expects what a restart of Node gives.
    const mayReturn = bundle.isPlain && !debuggerPort;
    const stop = (): Promise<void> => (mayReturn ? pool.takeBack(worker) : worker.stop());
    const start = await loadApp(worker, { root, bundle, widgets, stop, deadlineMs: LOAD_DEADLINE_MS });
    signal.removeEventListener("abort", abandon);
    pool.refill(env, bundle.packages, mayReturn ? worker : undefined);
    return start.outcome === "failed" ? { ...start, cause: start.cause + runningDevNote(root, start.cause) } : start;
  }

  /** Marks a bundle as just used, and removes those that have not been for long. */
  #keep(file: string): void {
    this.#bundleFiles.delete(file);
    const files = [...this.#bundleFiles, file];
    for (const old of files.slice(0, -KEPT_BUNDLES)) rmSync(old, { force: true });
    this.#bundleFiles = new Set(files.slice(-KEPT_BUNDLES));
  }
}
