import { type Command, InvalidArgumentError, Option } from "commander";
import { PROFILE_NAMES } from "../diagnostics/hosts/profiles.ts";
import { DEVICES } from "../host/settings/settings.ts";
import { withAppOptions } from "./app-options.ts";

function parseScale(value: string): number {
  if (!(Number(value) >= 1 && Number(value) <= 4)) throw new InvalidArgumentError("Give a number from 1 to 4.");
  return Number(value);
}

const choice = (flags: string, description: string, names: string[]): Option =>
  new Option(flags, description).choices(names);

/** Adds the arguments and options with which screenshot and try choose a widget, and how it is shown. */
export function withViewOptions(command: Command): Command {
  command
    .argument("[tool]", "the tool's name")
    .argument("[json]", "its arguments: a JSON object, @FILE, or - for stdin")
    .option("--url <url>", "an MCP server to use (default: the project, through dev if that is running)")
    .option("--scenario <name>", "play a file of scenarios/ instead of a tool and arguments")
    .addOption(choice("--theme <name>", "the theme, light by default", ["light", "dark"]))
    .addOption(choice("--device <name>", "the screen, desktop by default", Object.keys(DEVICES)))
    .addOption(choice("--display-mode <name>", "if the widget supports it", ["inline", "fullscreen", "pip"]))
    .addOption(choice("--host <name>", "the host to behave like, spec by default", PROFILE_NAMES))
    .option("--locale <tag>", "such as de-DE (default: en-US)")
    .option("--time-zone <name>", "such as Asia/Tokyo (default: UTC)")
    .option("--scale <number>", "picture pixels for each CSS pixel (default: 1)", parseScale);
  return withAppOptions(command, "how long the widget may take to settle (default: 30)");
}
