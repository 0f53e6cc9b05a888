import { Command, Option } from "commander";
import { PACKAGE_MANAGERS } from "../scaffold/packages/package-manager.ts";
import { DEFAULT_STARTER, listProjectStarters, starterTable } from "../scaffold/templates/templates.ts";
import { packageVersion } from "../support/package.ts";
import { examples } from "./options.ts";
import { run } from "./run.ts";

const program = new Command("create-mcp-app")
  .description("Make a new MCP App: a server, a tool and its widget.")
  .version(packageVersion)
  .argument("[dir]", 'the folder for the project, or "." for this one (default: my-mcp-app)')
  .option("-t, --template <name>", `the starter to begin with (default: ${DEFAULT_STARTER})`)
  .option("--tailwind", "add Tailwind CSS 4")
  .option("--no-tailwind", "leave Tailwind out, without asking")
  .addOption(
    new Option("--pm <name>", "the package manager (default: the workspace's, or the one running this)").choices(
      PACKAGE_MANAGERS,
    ),
  )
  .option("--install", "install the dependencies, without asking")
  .option("--no-install", "don't install the dependencies")
  .option("--no-git", "don't run git init")
  .option("-y, --yes", "ask nothing, and take the defaults")
  .showHelpAfterError("Run with --help to see the options.")
  .addHelpText("after", () => `\nStarters:\n${starterTable(listProjectStarters())}`)
  .addHelpText(
    "after",
    examples(
      "create-mcp-app",
      "create-mcp-app sales --template chart --yes",
      "create-mcp-app contacts --template python",
      "create-mcp-app . --template react --tailwind --pm pnpm",
    ),
  )
  .action(async (folder, flags) => {
    const { createProject } = await import("../scaffold/create.ts");
    await createProject(folder, flags);
  });

await run(program);
