import { relative } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import picomatch from "picomatch";
import { readEnv } from "../../../project/env.ts";
import type { Project } from "../../../project/project.ts";
import { isInside } from "../../../support/paths.ts";
import type { Terminal } from "../../status/terminal.ts";
import type { RunningServer, Source, StartOptions, StartResult } from "../upstream.ts";
import { HttpServer, isListening } from "./http-server.ts";
import { Program } from "./program.ts";
import { shownUrl } from "./shown-url.ts";
import { type ProbeMemory, StdioServer } from "./stdio-server.ts";
import { untilListening } from "./url-source.ts";

/** Long enough for a compiler, as in `go run`. */
const START_DEADLINE_MS = 120_000;
const SLOW_START_MS = 10_000;
const PORT_RELEASE_MS = 500;
const MAX_RETRY_MS = 15_000;

/** Code and manifests only: a server that writes its data or logs into the project must not restart itself. */
const CODE = "py,js,mjs,cjs,ts,mts,cts,jsx,tsx,go,rs,rb,php,java,kt,scala,cs,fs,swift,ex,exs,c,cc,cpp,h,lua,dart";
const DEFAULT_WATCH = [`**/*.{${CODE}}`, "{pyproject.toml,requirements*.txt,uv.lock,go.mod,Cargo.toml,Gemfile.lock}"];
const TESTS = ["**/{test,tests,__tests__}/**", "**/*.{test,spec}.*", "**/test_*.py", "**/*_test.go"];

export interface CommandOptions {
  command: string[];
  /** Where it will listen. Without one it speaks on stdio. */
  url?: URL;
  watch?: string[];
}

interface Attempt {
  server: RunningServer;
  /** False if its process ends first. */
  isReady: Promise<boolean>;
}

function watchedBy({ root, widgetFolder }: Project, watch: string[] | undefined): (path: string) => boolean {
  const wanted = watch?.filter((glob) => !glob.startsWith("!")) ?? DEFAULT_WATCH;
  const ignore = watch?.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1)) ?? TESTS;
  // A folder stands for all that is in it.
  const withContents = (globs: string[]): string[] => globs.flatMap((glob) => [glob, `${glob.replace(/\/$/, "")}/**`]);
  const matches = picomatch([".env", ...withContents(wanted)], {
    dot: true,
    nocase: true,
    ignore: withContents(ignore),
  });
  return (path) =>
    (watch !== undefined || !isInside(widgetFolder, path)) && matches(relative(root, path).replaceAll("\\", "/"));
}

function overHttp(program: Program, url: URL, signal: AbortSignal): Attempt {
  const server = new HttpServer(url);
  program.output.setEncoding("utf8").on("data", (text: string) => program.print(text));
  const ended = program.exited.then((reason) => ({ reason }));
  return {
    server: { ended, send: (request) => server.send(request), stop: () => program.stop() },
    isReady: Promise.race([untilListening(url, () => signal.aborted), ended.then(() => false)]),
  };
}

function overStdio(program: Program, runQuietly: () => Program, memory: ProbeMemory, signal: AbortSignal): Attempt {
  const server = new StdioServer(program, runQuietly, memory);
  return { server, isReady: server.answers(signal) };
}

async function isTaken(url: URL): Promise<boolean> {
  if (!(await isListening(url))) return false;
  await delay(PORT_RELEASE_MS);
  return isListening(url);
}

/** A server that dev starts, and starts again when its files change. */
export function commandSource(project: Project, { command, url, watch }: CommandOptions, terminal: Terminal): Source {
  const name = `"${command.join(" ")}"`;
  const goal = url ? `listen at ${shownUrl(url)}` : "answer on stdio";
  const hint = url ? "Check that it uses this port." : "If it serves HTTP instead, give its address with --url.";
  const probeMemory: ProbeMemory = {};

  async function start(env: Record<string, string>, { signal, isRetry }: StartOptions): Promise<StartResult> {
    if (url && (await isTaken(url)))
      return {
        outcome: "failed",
        cause: `Something else listens at ${shownUrl(url)}. Stop it, or leave out the command.`,
      };
    const run = (isQuiet: boolean): Program => new Program(command, { cwd: project.root, env, terminal, isQuiet });
    const program = run(isRetry);
    const done = new AbortController();
    const { server, isReady } = url
      ? overHttp(program, url, done.signal)
      : overStdio(program, () => run(true), probeMemory, done.signal);
    const notice = setTimeout(
      () => terminal.log("server", `Waiting for ${name} to ${goal}. ${hint}`, "warn"),
      SLOW_START_MS,
    );
    const late = delay(START_DEADLINE_MS, undefined, { signal: AbortSignal.any([signal, done.signal]) });
    const lateCause = `${name} did not ${goal} in ${START_DEADLINE_MS / 1000} s. ${hint}`;
    const cause = await Promise.race([
      isReady.then((ready) => (ready ? undefined : program.exited)),
      late.then(
        () => lateCause,
        () => lateCause,
      ),
    ]);
    clearTimeout(notice);
    done.abort();
    if (cause === undefined) {
      program.unmute();
      return { outcome: "started", server };
    }
    await server.stop();
    return { outcome: "failed", cause, output: program.lastOutput };
  }

  return {
    isExternal: true,
    recoveryHint: "Dev tries again at each save, and from time to time.",
    dependsOn: watchedBy(project, watch),
    retryDelayMs: (failures) => Math.min(1000 * 2 ** failures, MAX_RETRY_MS),
    async prepare() {
      const env = readEnv(project.root, project.envFile);
      return { start: (options) => start(env, options) };
    },
  };
}
