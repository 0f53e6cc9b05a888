import { createColors, isColorSupported } from "picocolors";
import { printable } from "../../support/printable.ts";

export type LogLevel = "info" | "warn" | "error";

/** Dev's output. With --stdio it goes to stderr, as stdout carries the protocol. */
export interface Terminal {
  /** One entry: the time, what it is about, and the text, whose further lines are indented. */
  log(topic: string, text: string, level?: LogLevel): void;
  write(text: string): void;
}

export function createTerminal(stream: NodeJS.WriteStream): Terminal {
  const colors = createColors(isColorSupported && stream.isTTY);
  const colorOf = { info: colors.cyan, warn: colors.yellow, error: colors.red };
  // A host that quits closes the pipe before we notice.
  stream.on("error", () => {});
  return {
    write: (text) => stream.write(text),
    log(topic, text, level = "info") {
      const label = level === "info" ? topic : `${topic} ${level === "warn" ? "warning" : "error"}`;
      const body = printable(text)
        .trimEnd()
        .replace(/\n(?=.)/g, "\n  ");
      stream.write(
        `${colors.dim(new Date().toTimeString().slice(0, 8))} ${colorOf[level](printable(label))} ${body}\n`,
      );
    },
  };
}

export function elapsed(since: number): string {
  return `${Math.round(performance.now() - since)} ms`;
}
