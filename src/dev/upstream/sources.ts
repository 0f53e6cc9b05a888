import type { ExternalServer, Project } from "../../project/project.ts";
import { isOwnMachine } from "../../protocol/loopback.ts";
import type { RuntimeEvent } from "../../runtime/runtime-event.ts";
import { UserError } from "../../support/user-error.ts";
import { AppSource, type AppSourceOptions } from "./app/app-source.ts";
import { type PoolOptions, WorkerPool } from "./app/worker-pool.ts";
import type { WorkerProcess } from "./app/worker-process.ts";
import { isListening, portOf } from "./external/listening.ts";
import { shownUrl } from "./external/shown-url.ts";
import { urlSource } from "./external/url-source.ts";
import type { Source } from "./upstream.ts";

export interface SourcesOptions extends Omit<PoolOptions, "onSpawn">, Omit<AppSourceOptions, "pool"> {
  onEvent(event: RuntimeEvent): void;
  onWorker(worker: WorkerProcess): void;
  /** Uses a server that already listens at the URL, as under a running dev, instead of starting its command. */
  sharesServer?: boolean;
}

/** The port on this machine that a server has, or will have once its command runs. */
export function localPortOf(server: ExternalServer | undefined): number | undefined {
  const url = server?.url === undefined ? undefined : new URL(server.url);
  return url && isOwnMachine(url.hostname) ? portOf(url) : undefined;
}

/** Chooses the source that a project's config calls for: our worker, a command or a URL. */
export class Sources {
  /** Set while the server is the project's own app. */
  app: AppSource | undefined;
  /** Dev's own port, once it is known. Proxying to it would loop. */
  ownPort: number | undefined;
  readonly #options: SourcesOptions;
  readonly #pool: WorkerPool;

  constructor(options: SourcesOptions) {
    this.#options = options;
    this.#pool = new WorkerPool({
      ...options,
      onSpawn: (worker) => {
        options.onWorker(worker);
        worker
          .on("stderr", options.terminal.write)
          .on("message", (message) => message.type === "event" && options.onEvent(message.event));
      },
    });
  }

  async of(project: Project): Promise<Source> {
    if (project.server) return this.#external(project, project.server);
    if (this.app) this.app.reset(project);
    else this.app = new AppSource(project, { ...this.#options, pool: this.#pool });
    return this.app;
  }

  /** For a session that follows saves. */
  keepSpare(): void {
    this.#pool.keepSpare();
  }

  async close(): Promise<void> {
    await Promise.all([this.#pool.close(), this.app?.dispose()]);
  }

  async #external(project: Project, server: ExternalServer): Promise<Source> {
    const { command, watch } = server;
    const url = server.url === undefined ? undefined : new URL(server.url);
    if (url && this.ownPort !== undefined && localPortOf(server) === this.ownPort)
      throw new UserError(`${shownUrl(url)} is dev's own port. Start dev again with another --port.`);
    this.#pool.dropSpare();
    void this.app?.dispose();
    this.app = undefined;
    if (url && (!command || (this.#options.sharesServer && (await isListening(url))))) return urlSource(url);
    const { commandSource } = await import("./external/command-source.ts");
    return commandSource(project, { command: command ?? [], url, watch }, this.#options.terminal);
  }
}
