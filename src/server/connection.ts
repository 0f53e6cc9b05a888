import type { Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Runtime } from "./runtime.ts";

/** Serves one lasting connection, such as stdio, in whichever era the client opens. */
export async function serveConnection(runtime: Runtime, transport: Transport): Promise<void> {
  if (await runtime.speaksModern()) {
    serveStdio(runtime.createServer, { transport, onerror: (error) => runtime.report({ type: "error", error }) });
  } else {
    await (await runtime.createServer({ era: "legacy" })).connect(transport);
  }
}
