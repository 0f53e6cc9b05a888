import { type Command, Option } from "commander";
import { examples } from "../options.ts";

export function registerBuild(program: Command): void {
  program
    .command("build")
    .description("write one deployable file, with the widgets and dependencies inside")
    .addOption(
      new Option("--target <name>", "where it will run: Node, an edge platform or another app, or Claude Desktop")
        .choices(["node", "fetch", "mcpb"])
        .default("node"),
    )
    .option("--no-validate", "don't run the server's code to look for mistakes")
    .option("--root <folder>", "the project (default: the one around the working folder)")
    .addHelpText(
      "after",
      examples(
        "mcp-app build",
        "PORT=8080 node dist/server.mjs",
        "node dist/server.mjs --stdio",
        "mcp-app build --target fetch",
        "mcp-app build --target mcpb",
      ),
    )
    .action(async (options) => (await import("../../commands/build/build.ts")).build(options));
}
