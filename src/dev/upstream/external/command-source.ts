import { setTimeout as delay } from "node:timers/promises";
import { readEnv } from "../../../project/env.ts";
import type { Project } from "../../../project/project.ts";
import type { Terminal } from "../../status/terminal.ts";
import type { RunningServer, Source, StartOptions, StartResult } from "../upstream.ts";
import { CommandFiles } from "./command-files.ts";
import { HttpCommand } from "./http-command.ts";
import { isListening } from "./listening.ts";
import { Program } from "./program.ts";
import { shownUrl } from "./shown-url.ts";
import { type ProbeMemory, StdioServer } from "./stdio-server.ts";
import { HEARTBEAT_MS } from "./url-source.ts";

/** Long enough for a compiler, as in `go run`. */
const START_DEADLINE_MS = 120_000;
const SLOW_START_MS = 10_000;
const PORT_RELEASE_MS = 500;
const MAX_RETRY_MS = 15_000;

export interface CommandOptions {
  command: string[];
  /** Where it will listen. Without one it speaks on stdio. */
  url?: URL;
  watch?: string[];
}

interface Attempt {
  /** Undefined if its process ends first. */
  ready: Promise<RunningServer | undefined>;
  stop(): Promise<void>;
}

function overHttp(program: Program, http: HttpCommand, signal: AbortSignal): Attempt {
  program.output.setEncoding("utf8").on("data", (text: string) => program.print(text));
  return { ready: http.connect(program, () => signal.aborted), stop: () => program.stop() };
}

function overStdio(program: Program, runQuietly: () => Program, memory: ProbeMemory, signal: AbortSignal): Attempt {
  const server = new StdioServer(program, runQuietly, memory);
  return { ready: server.answers(signal).then((answers) => (answers ? server : undefined)), stop: () => server.stop() };
}

async function isTaken(url: URL): Promise<boolean> {
  if (!(await isListening(url))) return false;
  await delay(PORT_RELEASE_MS);
  return isListening(url);
}

/** A server that dev starts, and starts again when its files change, unless the command does so by itself. */
export function commandSource(project: Project, { command, url, watch }: CommandOptions, terminal: Terminal): Source {
  const name = `"${command.join(" ")}"`;
  const goal = url ? `listen at ${shownUrl(url)}` : "answer on stdio";
  const hint = url ? "Check that it uses this port." : "If it serves HTTP instead, give its address with --url.";
  const probeMemory: ProbeMemory = {};
  const files = new CommandFiles(project, command, watch);
  const http = url && new HttpCommand(url);
  let hasExplained = false;

  function dependsOn(path: string): boolean {
    if (!hasExplained && files.isUndecided(path)) {
      hasExplained = true;
      const fix = "If it should, list them under server.watch in mcp-app.config.ts.";
      terminal.log("server", `Dev can't tell which scripts ${name} runs, so it doesn't restart it for them. ${fix}`);
    }
    return files.needsRestart(path);
  }

  async function restartsItself(paths: string[]): Promise<boolean> {
    const isHandled = paths.every((path) => files.isServerCode(path)) && (await http?.restartsItself()) === true;
    if (isHandled) await files.scan();
    return isHandled;
  }

  async function start(env: Record<string, string>, { signal, isRetry }: StartOptions): Promise<StartResult> {
    if (url && (await isTaken(url)))
      return {
        outcome: "failed",
        cause: `Something else listens at ${shownUrl(url)}. Stop it, or leave out the command.`,
      };
    const run = (isQuiet: boolean): Program => new Program(command, { cwd: project.root, env, terminal, isQuiet });
    const program = run(isRetry);
    const done = new AbortController();
    const { ready, stop } = http
      ? overHttp(program, http, done.signal)
      : overStdio(program, () => run(true), probeMemory, done.signal);
    const notice = setTimeout(
      () => terminal.log("server", `Waiting for ${name} to ${goal}. ${hint}`, "warn"),
      SLOW_START_MS,
    );
    const late = delay(START_DEADLINE_MS, undefined, { signal: AbortSignal.any([signal, done.signal]) });
    const lateCause = `${name} did not ${goal} in ${START_DEADLINE_MS / 1000} s. ${hint}`;
    const result = await Promise.race([
      ready.then(async (server) => server ?? program.exited),
      late.then(
        () => lateCause,
        () => lateCause,
      ),
    ]);
    clearTimeout(notice);
    done.abort();
    if (typeof result !== "string") {
      program.unmute();
      return { outcome: "started", server: result };
    }
    await stop();
    return { outcome: "failed", cause: result, output: program.lastOutput };
  }

  return {
    isExternal: true,
    recoveryHint: "Dev tries again at each save, and from time to time.",
    dependsOn,
    restartsItself,
    retryDelayMs: (failures) => (http?.isBetweenServers ? HEARTBEAT_MS : Math.min(1000 * 2 ** failures, MAX_RETRY_MS)),
    async prepare() {
      const env = readEnv(project.root, project.envFile);
      // Retries come twice a second while the command is between servers.
      if (!http?.isBetweenServers) await files.scan();
      return { start: async (options) => (await http?.resume(options)) ?? start(env, options) };
    },
  };
}
