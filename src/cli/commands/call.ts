import { type Command, InvalidArgumentError } from "commander";
import { withAppOptions } from "../app-options.ts";
import { examples } from "../options.ts";

function parseVersion(value: string): string {
  if (!/^\d{4}-\d\d-\d\d$/.test(value))
    throw new InvalidArgumentError("Give a date, such as 2025-11-25 or 2026-07-28.");
  return value;
}

export function registerCall(program: Command): void {
  const command = program
    .command("call")
    .description("call a tool and print its result as JSON, or list the tools")
    .argument("[tool]", "the tool's name (leave it out to list them)")
    .argument("[json]", "its arguments: a JSON object, @FILE, or - for stdin")
    .option("--url <url>", "an MCP server to call (default: the project, through dev if that is running)")
    .option("--no-apps", "act as a host that shows no widgets")
    .option("--protocol-version <date>", "speak only this version of MCP", parseVersion)
    .option("--answer <json>", "accept the tool's questions to the user with these values (default: decline)")
    .option("--json", "print the list of tools as JSON, with their schemas");
  withAppOptions(command, "cancel the call after this long (default: 600)")
    .addHelpText("after", "\nExit code: 0 on success, 1 on a tool error, 2 if the server can't be reached or started.")
    .addHelpText(
      "after",
      examples(
        "mcp-app call",
        `mcp-app call pick_contact '{"filter":"Ada"}'`,
        "mcp-app call pick_contact @arguments.json --no-apps --protocol-version 2025-11-25",
        "mcp-app call get_time --url http://localhost:8000/mcp",
        "mcp-app call get_time -- python server.py",
      ),
    )
    .action(async (tool, json, options) => (await import("../../commands/call/call.ts")).call(tool, json, options));
}
