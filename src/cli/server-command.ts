import type { Command } from "commander";

function wordsAfterDashes(command: Command): string[] {
  const dashes = process.argv.indexOf("--", process.argv.indexOf(command.name(), 2));
  return dashes === -1 ? [] : process.argv.slice(dashes + 1);
}

/** Commander reads what follows `--` as more arguments. This moves those words to the option `command`. */
function takeServerCommand(command: Command): void {
  const words = wordsAfterDashes(command);
  const given = command.args.slice(0, command.args.length - words.length);
  const declared = command.registeredArguments;
  const missing = declared.slice(given.length).find(({ required }) => required);
  if (missing) command.error(`error: missing required argument '${missing.name()}'`);
  if (given.length > declared.length && !declared.at(-1)?.variadic) {
    const example = `mcp-app ${command.name()} -- ${declared.length === 0 ? given.join(" ") : "node server.js"}`;
    command.error(`error: too many arguments. To run a server's command, put -- first: ${example}`);
  }
  if (words[0]?.startsWith("-"))
    command.error(`error: what follows -- is a command that starts your server. Put ${words[0]} before the --.`);
  command.processedArgs = declared.map(({ variadic }, index) => (variadic ? given.slice(index) : given[index]));
  if (words.length > 0) command.setOptionValue("command", words);
}

/** Lets a command end in `-- COMMAND`. Call it after declaring the command's own arguments. */
export function withServerCommand(command: Command): Command {
  return command
    .usage(`${command.usage()} [-- command...]`)
    .addHelpText("after", "\nAfter --, give a command that starts your own server, in any language.")
    .allowExcessArguments()
    .hook("preAction", takeServerCommand);
}
