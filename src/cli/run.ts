import type { Command } from "commander";
import colors from "picocolors";
import { hideModelKeys } from "../support/model-keys.ts";
import { UserError } from "../support/user-error.ts";

/** Runs a command line. A user's mistake ends in its message alone; a bug of ours keeps its stack. */
export async function run(program: Command): Promise<void> {
  hideModelKeys();
  try {
    await program.parseAsync();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    process.stderr.write(`${colors.red("error")} ${error.message}\n`, () => process.exit(error.exitCode));
  }
}
