import { setTimeout as delay } from "node:timers/promises";
import { NotDeliveredError, type RunningServer, type StartOptions, type StartResult } from "../upstream.ts";
import { untilListening } from "./listening.ts";
import type { Program } from "./program.ts";
import { shownUrl } from "./shown-url.ts";
import { RESTART_WAIT_MS, serverAt } from "./url-source.ts";

/** When a server crashes, its port closes a moment before its command is known to have ended. */
const EXIT_LAG_MS = 250;

/**
 * A command whose server listens at a URL. The two can end apart: under `tsx watch` or `uvicorn --reload`, the command
 * lives on and starts the next server. Dev learns whether it does so by watching what happens after a save.
 */
export class HttpCommand {
  readonly #url: URL;
  #program: Program | undefined;
  #server: RunningServer | undefined;
  /** Undefined until it has been seen. */
  #hasWatcher: boolean | undefined;

  constructor(url: URL) {
    this.#url = url;
  }

  /** Whether the command runs, though its server has stopped. */
  get isBetweenServers(): boolean {
    return this.#program?.isRunning === true && !this.#server;
  }

  /** Waits for a run of the command to listen. Undefined if it ends first, or `shouldGiveUp` says so. */
  async connect(program: Program, shouldGiveUp: () => boolean): Promise<RunningServer | undefined> {
    const listens = await untilListening(this.#url, () => !program.isRunning || shouldGiveUp());
    return listens && program.isRunning ? this.#attach(program) : undefined;
  }

  #attach(program: Program): RunningServer {
    const listener = serverAt(this.#url);
    const ended = Promise.race([
      program.exited.then((reason) => ({ reason })),
      listener.ended.then((exit) => delay(EXIT_LAG_MS, exit)),
    ]).finally(() => {
      if (this.#server === server) this.#server = undefined;
    });
    const server: RunningServer = {
      ended,
      stop: async () => void (await Promise.all([listener.stop(), program.stop()])),
      send: (request) =>
        listener.send(request).catch(async (error: unknown) => {
          if (error instanceof NotDeliveredError) await ended;
          throw error;
        }),
      async stopsSoon() {
        const hasStopped = (await listener.stopsSoon?.()) === true;
        if (hasStopped) await ended;
        return hasStopped;
      },
    };
    this.#program = program;
    this.#server = server;
    return server;
  }

  /** Waits for the command to start its next server. Undefined if the command has to be run first. */
  async resume({ signal, isRetry }: StartOptions): Promise<StartResult | undefined> {
    const program = this.#program;
    if (!program?.isRunning) return undefined;
    const giveUpAt = performance.now() + RESTART_WAIT_MS;
    const server = await this.connect(program, () => isRetry || signal.aborted || performance.now() > giveUpAt);
    if (server) {
      this.#hasWatcher = true;
      return { outcome: "started", server };
    }
    const stillRuns = `Your command still runs, but nothing listens at ${shownUrl(this.#url)}.`;
    return {
      outcome: "failed",
      cause: program.isRunning ? stillRuns : await program.exited,
      output: program.lastOutput,
    };
  }

  /** Call this as the server's code is saved. A command that has once let such a save pass is not waited for again. */
  async restartsItself(): Promise<boolean> {
    const program = this.#program;
    if (!program?.isRunning || this.#hasWatcher === false) return false;
    if (!this.#server) return this.#hasWatcher === true;
    const hasStopped = (await this.#server.stopsSoon?.()) === true;
    // If the command has ended meanwhile, its next run has this save too.
    if (program.isRunning) this.#hasWatcher ||= hasStopped;
    return hasStopped;
  }
}
