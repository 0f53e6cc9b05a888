import type { Writable } from "node:stream";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { serveConnection } from "../connection.ts";
import type { Runtime } from "../runtime.ts";

export async function serveOverStdio(runtime: Runtime, output: Writable): Promise<void> {
  // The user's timers and connections must not keep the server alive once its client has gone.
  process.stdin.once("end", () => setImmediate(() => output.end(() => process.exit(0))));
  await serveConnection(runtime, new StdioServerTransport(process.stdin, output));
}
