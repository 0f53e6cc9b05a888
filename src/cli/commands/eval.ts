import { type Command, InvalidArgumentError } from "commander";
import { withAppOptions } from "../app-options.ts";
import { examples } from "../options.ts";

const MOST_RUNS = 100;

function parseRuns(value: string): number {
  if (/^\d+$/.test(value) && Number(value) >= 1 && Number(value) <= MOST_RUNS) return Number(value);
  throw new InvalidArgumentError(`Give a whole number from 1 to ${MOST_RUNS}.`);
}

function parseThreshold(value: string): number {
  if (/^[\d.]+$/.test(value) && Number(value) <= 1) return Number(value);
  throw new InvalidArgumentError("Give a number from 0 to 1, such as 0.8.");
}

export function registerEval(program: Command): void {
  const command = program
    .command("eval")
    .description("ask a model each scenario's prompt, and report how often it chooses the right tool")
    .argument("[scenario...]", "the scenarios to ask (default: all that have a prompt)")
    .option("--url <url>", "an MCP server whose tools to offer (default: the project, through dev if that is running)")
    .option("--model <name>", "the model to ask, with the key from your environment")
    .option("--runs <number>", "how often to ask each prompt", parseRuns, 5)
    .option("--threshold <share>", "the share of its runs that each scenario must pass", parseThreshold, 0.8)
    .option("--json", "print the report as JSON");
  withAppOptions(command, "how long each reply may take (default: 120)")
    .addHelpText("after", "\nExit code: 0 on success, 1 under the threshold, 2 if no score could be made.")
    .addHelpText("after", examples("mcp-app eval", "mcp-app eval find-ada --runs 10 --threshold 0.9 --json"))
    .action(async (names, options) => (await import("../../commands/eval/eval.ts")).evaluate(names, options));
}
