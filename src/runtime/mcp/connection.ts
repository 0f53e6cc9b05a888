import type { McpServer, Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { stdioIdentity } from "../auth/identity.ts";
import type { FactoryContext } from "../define/app-definition.ts";
import type { Runtime } from "../runtime.ts";

/** Serves one long-lived connection, such as stdio, in whichever protocol version the client opens. */
export async function serveConnection(runtime: Runtime, transport: Transport): Promise<void> {
  const identity = stdioIdentity(runtime.definition?.auth);
  const factory = (ctx: FactoryContext): Promise<McpServer> => runtime.createServer({ ...ctx, identity });
  if (await runtime.speaksModern()) {
    serveStdio(factory, { transport, onerror: (error) => runtime.report({ type: "error", error }) });
  } else {
    await (await factory({ era: "legacy" })).connect(transport);
  }
}
