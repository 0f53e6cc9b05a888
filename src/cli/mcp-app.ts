import { Command } from "commander";
import { packageVersion } from "../support/package.ts";
import { registerAdd } from "./commands/add.ts";
import { registerBuild } from "./commands/build.ts";
import { registerCall } from "./commands/call.ts";
import { registerCheck } from "./commands/check.ts";
import { registerDev } from "./commands/dev.ts";
import { registerEval } from "./commands/eval.ts";
import { registerInspect } from "./commands/inspect.ts";
import { registerLogin, registerLogout } from "./commands/login.ts";
import { registerScreenshot } from "./commands/screenshot.ts";
import { registerTry } from "./commands/try.ts";
import { registerUpgrade } from "./commands/upgrade.ts";
import { examples } from "./options.ts";
import { run } from "./run.ts";

const program = new Command("mcp-app")
  .description("Develop, check and build an MCP App.")
  .version(packageVersion)
  .showHelpAfterError("Run with --help to see the options.")
  .addHelpText(
    "after",
    examples("mcp-app dev", "mcp-app add sales --template chart", "mcp-app check", "mcp-app build"),
  );

// Each command imports its code when it runs, so that none pays for another's start-up.
const commands = [
  registerDev,
  registerBuild,
  registerAdd,
  registerInspect,
  registerCheck,
  registerCall,
  registerTry,
  registerScreenshot,
  registerEval,
  registerLogin,
  registerLogout,
  registerUpgrade,
];
for (const register of commands) register(program);

await run(program);
