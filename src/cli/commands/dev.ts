import { type Command, Option } from "commander";
import { collect, collectHeader, examples, parsePort, parseUrl } from "../options.ts";
import { withServerCommand } from "../server-command.ts";

export function registerDev(program: Command): void {
  withServerCommand(program.command("dev"))
    .description("serve the app, and reload its widgets and server on each save")
    .option("--url <url>", "the MCP endpoint of your own server, which dev then proxies", parseUrl)
    .option("--port <number>", "the port to use (default: 3000, or the next free one)", parsePort)
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--no-open", "don't open the workbench in a browser")
    .option("--model <name>", "the model that the workbench talks to, with the key from your environment")
    .option("--no-live", "serve widgets exactly as built, without live reload")
    .option("--stdio", "also speak MCP on stdin and stdout, for a desktop host")
    .option("--allow-host <name>", "accept this name in Host and Origin headers (repeatable)", collect)
    .option("--tunnel", "give /mcp a public URL for claude.ai and ChatGPT, through your cloudflared")
    .addOption(
      new Option("--inspect [port]", "let a debugger attach to the server, on 127.0.0.1")
        .preset("9229")
        .argParser(parsePort),
    )
    .option("--header <header>", "a header that dev and its pages send to the server (repeatable)", collectHeader)
    .option("--root <folder>", "the project (default: the one around the working folder)")
    .addHelpText(
      "after",
      examples(
        "mcp-app dev",
        "mcp-app dev --port 8080 --no-open",
        "mcp-app dev --tunnel",
        "mcp-app dev --inspect",
        "mcp-app dev -- python server.py",
        "mcp-app dev --url http://localhost:8000/mcp -- npm start",
        "mcp-app dev --stdio --root ~/my-app",
      ),
    )
    .action(async ({ url, command, ...options }) => {
      const server = url || command ? { url, command } : undefined;
      await (await import("../../dev/dev.ts")).dev({ ...options, server });
    });
}
