import type { Command } from "commander";
import { collect, collectHeader, examples, parsePort } from "../options.ts";

export function registerDev(program: Command): void {
  program
    .command("dev")
    .description("serve the app, and reload its widgets and server on each save")
    .option("--port <number>", "the port to use (default: 3000, or the next free one)", parsePort)
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--no-open", "don't open the workbench in a browser")
    .option("--no-live", "serve widgets exactly as built, without live reload")
    .option("--stdio", "also speak MCP on stdin and stdout, for a desktop host")
    .option("--allow-host <name>", "accept this name in Host and Origin headers (repeatable)", collect)
    .option("--tunnel", "give /mcp a public URL for claude.ai and ChatGPT, through your cloudflared")
    .option("--header <header>", "a header that the workbench and preview send to the app (repeatable)", collectHeader)
    .option("--root <folder>", "the project (default: the one around the working folder)")
    .addHelpText(
      "after",
      examples(
        "mcp-app dev",
        "mcp-app dev --port 8080 --no-open",
        "mcp-app dev --tunnel",
        "mcp-app dev --stdio --root ~/my-app",
      ),
    )
    .action(async (options) => (await import("../../dev/dev.ts")).dev(options));
}
