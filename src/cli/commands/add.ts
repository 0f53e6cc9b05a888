import type { Command } from "commander";
import { DEFAULT_STARTER, starterTable } from "../../scaffold/templates/templates.ts";
import { examples } from "../options.ts";

export function registerAdd(program: Command): void {
  program
    .command("add")
    .description("add a tool with its widget, from a starter")
    .argument("<name>", "names the tool, the widget and their files, such as sales-chart")
    .option("-t, --template <name>", `the starter to copy (default: asks, or ${DEFAULT_STARTER} with no terminal)`)
    .option("--tailwind", "use Tailwind CSS 4 in the widget (default: if the project does)")
    .option("--no-tailwind", "leave Tailwind out of the widget")
    .option("--no-install", "list new dependencies in package.json, but don't install them")
    .option("--root <folder>", "the project (default: the one around the working folder)")
    .option("-y, --yes", "ask nothing, and take the defaults")
    .addHelpText("after", () => `\nStarters:\n${starterTable()}`)
    .addHelpText(
      "after",
      examples("mcp-app add sales --template chart", "mcp-app add team --template react --tailwind"),
    )
    .allowExcessArguments()
    .action(async (name, flags, add: Command) => {
      if (add.args.length > 1)
        add.error(
          `error: too many arguments. To choose a starter, write: mcp-app add ${name} --template ${add.args[1]}`,
        );
      const { addStarter } = await import("../../scaffold/add.ts");
      await addStarter(name, flags);
    });
}
