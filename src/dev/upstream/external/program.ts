import type { ChildProcess } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { spawnTethered, stopGroup } from "../../../support/child-process.ts";
import type { Terminal } from "../../status/terminal.ts";

/** What it printed last may still be in the pipe when it has ended. */
const LAST_WORDS_MS = 20;
const MOST_HELD_CHARACTERS = 20_000;

export interface ProgramOptions {
  cwd: string;
  /** Added to our own environment. */
  env: Record<string, string>;
  terminal: Terminal;
  /** Holds back what it prints until `speakUp`. */
  isQuiet: boolean;
}

/** One run of the user's command, with all that it starts. It never runs in a shell. */
export class Program {
  readonly input: Writable;
  readonly output: Readable;
  /** Resolves with how it ended, in words. */
  readonly exited: Promise<string>;
  readonly #child: ChildProcess;
  readonly #terminal: Terminal;
  #held: string | undefined;

  constructor([file = "", ...args]: string[], { cwd, env, terminal, isQuiet }: ProgramOptions) {
    this.#terminal = terminal;
    this.#held = isQuiet ? "" : undefined;
    // Python holds back what it prints to a pipe.
    const child = spawnTethered(file, args, { cwd, env: { PYTHONUNBUFFERED: "1", ...process.env, ...env } });
    this.#child = child;
    this.input = (child.stdin as Writable).on("error", () => {});
    this.output = child.stdout as Readable;
    child.stderr?.setEncoding("utf8").on("data", (text: string) => this.print(text));
    const name = `"${[file, ...args].join(" ")}"`;
    this.exited = new Promise((resolve) => {
      child.on("error", ({ code, message }: NodeJS.ErrnoException) => {
        const missing = `There is no program "${file}". Install it, or give its path from ${cwd}.`;
        resolve(`${name} cannot be run. ${code === "ENOENT" ? missing : `${message}.`}`);
      });
      child.once("exit", (code, signal) => {
        setTimeout(resolve, LAST_WORDS_MS, `${name} ended with ${signal ?? `code ${code}`}.`);
      });
    });
  }

  print(text: string): void {
    if (this.#held === undefined) this.#terminal.write(text);
    else this.#held = (this.#held + text).slice(-MOST_HELD_CHARACTERS);
  }

  speakUp(): void {
    if (this.#held) this.#terminal.write(this.#held);
    this.#held = undefined;
  }

  stop(): Promise<void> {
    this.input.end();
    return stopGroup(this.#child);
  }
}
