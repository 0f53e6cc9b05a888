import { type Command, InvalidArgumentError } from "commander";
import { collectHeader } from "./options.ts";
import { withServerCommand } from "./server-command.ts";

const LONGEST_TIMEOUT_S = 600;

/** Returns milliseconds. */
function parseSeconds(value: string): number {
  const seconds = Number(value);
  if (!(seconds > 0 && seconds <= LONGEST_TIMEOUT_S))
    throw new InvalidArgumentError(`Give seconds, up to ${LONGEST_TIMEOUT_S}.`);
  return Math.ceil(seconds * 1000);
}

/** Adds the options that check, call, screenshot and eval share, and `-- COMMAND`. */
export function withAppOptions(command: Command, timeout: string): Command {
  return withServerCommand(command)
    .option("--header <header>", 'send "Name: value" with each request (repeatable)', collectHeader)
    .option("--as <name>", "act as one of the config's testUsers, in place of a token")
    .option("--timeout <seconds>", timeout, parseSeconds)
    .option("--root <folder>", "the project (default: the one around the working folder)");
}
