import { Writable } from "node:stream";
import { banner, tunnelNotice } from "./banner.ts";
import type { DevOptions } from "./dev.ts";
import { openFrontDoor } from "./proxy/front-door.ts";
import { StdioBridge } from "./proxy/stdio-bridge.ts";
import { DevSession } from "./session.ts";
import { createTerminal } from "./terminal.ts";
import type { Spare } from "./upstream/worker-pool.ts";

const DEFAULT_PORT = 3000;

/** The config and its plugins run in this process, and what they print must not reach the client. */
function claimStdout(): Writable {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  const output = new Writable({ write: (chunk, _encoding, done) => void write(chunk, done) });
  process.stdout.on("error", () => {});
  return output;
}

export async function serve(root: string, options: DevOptions, firstSpare: Spare | undefined): Promise<void> {
  const { live, stdio, host, port, allowHost = [], header = {} } = options;
  // Plugins expect to run in the project.
  process.chdir(root);
  const output = stdio ? claimStdout() : undefined;
  const terminal = createTerminal(stdio ? process.stderr : process.stdout);
  const session = new DevSession({ root, live, terminal, stdout: stdio ? 2 : 1, firstSpare });

  const stop = async (): Promise<void> => {
    await session.supervisor.close();
    process.exit(0);
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, stop);
  if (output) void new StdioBridge(session, output).serve(process.stdin).then(stop);

  const door = { host, port, defaultPort: DEFAULT_PORT, allowHosts: allowHost, headers: header, terminal, pages: true };
  const { origin } = await openFrontDoor(session, door);
  await session.watch();
  if (options.tunnel) terminal.log("tunnel", "Asking cloudflared for an address…");
  const connector = options.tunnel
    ? await (await import("./proxy/tunnel.ts")).openTunnel(session, terminal, allowHost)
    : undefined;
  terminal.write(
    stdio
      ? `Serving over stdio. The workbench is at ${origin}/, and MCP also at ${origin}/mcp\n${connector ? `${tunnelNotice(connector)}\n` : ""}`
      : banner(origin, root, connector),
  );

  if (options.open && !stdio && !process.env.CI) {
    await session.started();
    const { default: open } = await import("open");
    await open(`${origin}/`).then(
      (opener) => opener.on("error", () => {}),
      () => terminal.log("dev", `No browser could be opened. Go to ${origin}/`, "warn"),
    );
  }
}
