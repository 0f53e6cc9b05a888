import type { Command } from "commander";
import { examples } from "../options.ts";

export function registerUpgrade(program: Command): void {
  program
    .command("upgrade")
    .description("give a project this copy of create-mcp-app, in place of its older one")
    .option("--no-install", "change package.json and vendor/, but don't install")
    .option("--root <folder>", "the project (default: the one around the working folder)")
    .addHelpText(
      "after",
      examples("node ../create-mcp-app/bin/mcp-app.js upgrade", "npx --package ../newer.tgz mcp-app upgrade"),
    )
    .action(async (flags) => {
      const { upgradeProject } = await import("../../scaffold/upgrade.ts");
      await upgradeProject(flags);
    });
}
