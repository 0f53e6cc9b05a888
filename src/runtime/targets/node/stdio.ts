import type { Writable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { limitsOf } from "../../http/settings.ts";
import { serveConnection } from "../../mcp/connection.ts";
import type { Runtime } from "../../runtime.ts";
import { within } from "./drain.ts";
import { manageShutdown } from "./shutdown.ts";

/** The official clients kill a server 2 s after they signal it, and the app's shutdown must fit in too. */
const DRAIN_MS = 1000;

/** Elsewhere the server runs in a child process that outlives the one which the client kills. See stdout.ts. */
const canBeKilled = process.platform === "win32" || Boolean(process.versions.electron);

export async function serveOverStdio(runtime: Runtime, output: Writable): Promise<void> {
  const { running, definition } = runtime;
  const transport = new StdioServerTransport(process.stdin, output);

  async function drain(): Promise<void> {
    process.stdin.pause();
    await within(DRAIN_MS, running.idle());
    // The last replies are written in this turn. Closing aborts the calls that are left.
    await nextTurn();
    await transport.close();
    await within(DRAIN_MS, new Promise((resolve) => output.end(resolve)));
    process.stdin.destroy();
    if (!canBeKilled) await within(limitsOf(definition?.limits).callSeconds * 1000, running.idle());
  }

  // A second signal is no reason to hurry: a client closes stdin and then signals, and Ctrl+C reaches us twice.
  const stop = manageShutdown({ drain }, runtime.report);
  // The user's timers and connections must not keep the server alive once its client has gone.
  process.stdin.once("end", () => stop("the end of stdin"));
  await serveConnection(runtime, transport);
}
