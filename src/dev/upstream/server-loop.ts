import { rmSync } from "node:fs";
import { type DevServerBundle, DevServerBundler } from "../../compiler/dev-server-bundle.ts";
import { ScratchFolder } from "../../project/cache.ts";
import { readEnv } from "../../project/env.ts";
import type { Project } from "../../project/project.ts";
import { messageOf } from "../../support/user-error.ts";
import { Rerun } from "../rerun.ts";
import { elapsed, type Terminal } from "../terminal.ts";
import { tidyStack } from "./stacks.ts";
import type { Supervisor, Version } from "./supervisor.ts";

/** A version that takes longer than this to load is dropped when a newer save is waiting. */
const PATIENCE_MS = 1000;
const KEPT_BUNDLES = 20;

export interface ServerLoopOptions {
  supervisor: Supervisor;
  terminal: Terminal;
  onBundled(inputs: Set<string>): void;
  onOutcome(): void;
}

/** Takes the user's server from its sources to a serving worker, again on each save. */
export class ServerLoop {
  /** Why the latest sources are not what is serving. */
  error: string | undefined;
  readonly #options: ServerLoopOptions;
  readonly #rerun = new Rerun(() => this.#run());
  readonly #causes = new Set<string>();
  readonly #scratch: ScratchFolder;
  #project: Project;
  #bundler: DevServerBundler;
  /** Undefined while the sources are being bundled, or don't compile. */
  #inputs: Set<string> | undefined;
  #bundleFiles: string[] = [];
  #patience: NodeJS.Timeout | undefined;

  constructor(project: Project, options: ServerLoopOptions) {
    this.#project = project;
    this.#scratch = new ScratchFolder(project.root);
    this.#bundler = new DevServerBundler(project, this.#scratch);
    this.#options = options;
  }

  get running(): Promise<void> | undefined {
    return this.#rerun.running;
  }

  get compiles(): boolean {
    return this.#inputs !== undefined;
  }

  dependsOn(path: string): boolean {
    return this.#inputs?.has(path) ?? /\.([cm]?[jt]sx?|json)$/i.test(path);
  }

  /** Starts afresh, after a change to the config or the installed packages. */
  reset(project: Project): void {
    const bundler = this.#bundler;
    void Promise.resolve(this.running).then(() => bundler.dispose());
    this.#project = project;
    this.#bundler = new DevServerBundler(project, this.#scratch);
    // A spare may have imported packages that an install has since replaced.
    if (this.#options.supervisor.serving) this.#options.supervisor.pool.dropSpares();
  }

  /** `causes` are the saved files, for the terminal. */
  restart(causes: string[]): Promise<void> {
    for (const cause of causes) this.#causes.add(cause);
    if (this.running) this.#patience ??= setTimeout(() => this.#options.supervisor.abandonCandidate(), PATIENCE_MS);
    return this.#rerun.request();
  }

  async dispose(): Promise<void> {
    clearTimeout(this.#patience);
    await this.#bundler.dispose();
    this.#scratch.remove();
  }

  async #run(): Promise<void> {
    const { supervisor, terminal, onOutcome } = this.#options;
    const started = performance.now();
    const causes = [...this.#causes];
    this.#causes.clear();
    const version = await this.#version().catch(messageOf);
    const failure = this.#rerun.isSuperseded
      ? ""
      : typeof version === "string"
        ? version
        : await supervisor.deploy(version);
    clearTimeout(this.#patience);
    this.#patience = undefined;
    if (failure === "" || (failure && this.#rerun.isSuperseded)) {
      for (const cause of causes) this.#causes.add(cause);
      return;
    }

    const error = failure && tidyStack(failure, this.#project.root);
    if (error && (error !== this.error || causes.length > 0)) {
      const state = supervisor.serving?.version.bundle
        ? "The last good version is still serving."
        : "It will start once this is mended.";
      terminal.log("server", `${error}\n${state}`, "error");
    }
    if (!error && (causes.length > 0 || this.error)) {
      terminal.log(
        "server",
        `reloaded in ${elapsed(started)}${causes.length > 0 ? ` (${causes.slice(0, 3).join(", ")})` : ""}`,
      );
    }
    const isNews = error !== this.error;
    this.error = error;
    if (!supervisor.serving) await supervisor.deploy({ env: {} });
    if (isNews) onOutcome();
  }

  async #version(): Promise<Version> {
    const env = readEnv(this.#project.root);
    // The worker's own start overlaps the bundling.
    this.#options.supervisor.pool.keep(env);
    // Until this ends, any source file may turn out to be an input.
    this.#inputs = undefined;
    const bundle = await this.#bundler.bundle();
    this.#inputs = bundle.inputs;
    this.#options.onBundled(bundle.inputs);
    this.#dropOldBundles(bundle);
    return { bundle, env };
  }

  #dropOldBundles({ file }: DevServerBundle): void {
    const inUse = [this.#options.supervisor.serving?.version.bundle?.file ?? file, file];
    this.#bundleFiles = [...new Set([...this.#bundleFiles.filter((other) => !inUse.includes(other)), ...inUse])];
    for (const old of this.#bundleFiles.splice(0, this.#bundleFiles.length - KEPT_BUNDLES))
      rmSync(old, { force: true });
  }
}
