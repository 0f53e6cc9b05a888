import type { ChildProcess } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { explainSharedServer } from "../../../diagnostics/sdk-errors.ts";
import { SHUTDOWN_SECONDS, spawnTethered, stopGroup } from "../../../support/child-process.ts";
import type { Terminal } from "../../status/terminal.ts";

/** Its last output may still be in the pipe when it exits. */
const OUTPUT_FLUSH_MS = 20;
const MAX_BUFFERED_CHARACTERS = 20_000;
const LAST_LINES = 30;
const SHUTDOWN_NOTICE_MS = 3000;

export interface ProgramOptions {
  cwd: string;
  /** Added to our own environment. */
  env: Record<string, string>;
  terminal: Terminal;
  /** Buffers what it prints until `unmute`. */
  isQuiet: boolean;
}

/** One run of the user's command, with all that it starts. It never runs in a shell. */
export class Program {
  readonly input: Writable;
  readonly output: Readable;
  /** Resolves with a message that says how it ended. */
  readonly exited: Promise<string>;
  readonly terminal: Terminal;
  readonly #child: ChildProcess;
  readonly #name: string;
  #printed = "";
  #isQuiet: boolean;
  #hasExplained = false;
  #stopping: Promise<void> | undefined;

  constructor([file = "", ...args]: string[], { cwd, env, terminal, isQuiet }: ProgramOptions) {
    this.terminal = terminal;
    this.#isQuiet = isQuiet;
    // Python buffers what it prints to a pipe.
    const child = spawnTethered(file, args, { cwd, env: { PYTHONUNBUFFERED: "1", ...process.env, ...env } });
    this.#child = child;
    this.input = (child.stdin as Writable).on("error", () => {});
    this.output = child.stdout as Readable;
    child.stderr?.setEncoding("utf8").on("data", (text: string) => this.print(text));
    const name = `"${[file, ...args].join(" ")}"`;
    this.#name = name;
    this.exited = new Promise((resolve) => {
      child.on("error", ({ code, message }: NodeJS.ErrnoException) => {
        const missing = `There is no program "${file}". Install it, or give its path from ${cwd}.`;
        resolve(`${name} cannot be run. ${code === "ENOENT" ? missing : `${message}.`}`);
      });
      child.once("exit", (code, signal) => {
        setTimeout(resolve, OUTPUT_FLUSH_MS, `${name} ended with ${signal ?? `code ${code}`}.`);
      });
    });
  }

  get isRunning(): boolean {
    const { pid, exitCode, signalCode } = this.#child;
    return pid !== undefined && exitCode === null && signalCode === null && !this.#stopping;
  }

  get lastOutput(): string {
    return stripVTControlCharacters(this.#printed).trimEnd().split(/\r?\n/).slice(-LAST_LINES).join("\n");
  }

  print(text: string): void {
    this.#printed = (this.#printed + text).slice(-MAX_BUFFERED_CHARACTERS);
    if (this.#isQuiet) return;
    this.terminal.write(text);
    const explanation = !this.#hasExplained && explainSharedServer(text);
    if (!explanation) return;
    this.#hasExplained = true;
    this.terminal.log("server", explanation, "error");
  }

  unmute(): void {
    if (this.#isQuiet && this.#printed) this.terminal.write(this.#printed);
    this.#isQuiet = false;
  }

  stop(): Promise<void> {
    this.#stopping ??= this.#stop();
    return this.#stopping;
  }

  async #stop(): Promise<void> {
    const waiting = `Waiting for ${this.#name} to exit after SIGTERM…`;
    const notice = setTimeout(() => this.terminal.log("server", waiting), SHUTDOWN_NOTICE_MS);
    this.input.end();
    const wasKilled = await stopGroup(this.#child);
    clearTimeout(notice);
    const killed = `${this.#name} was killed, as its shutdown took over ${SHUTDOWN_SECONDS} s.`;
    if (wasKilled) this.terminal.log("server", `${killed} Anything that it was writing may be incomplete.`, "error");
  }
}
