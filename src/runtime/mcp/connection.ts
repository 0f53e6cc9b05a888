import type { McpServer, Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { stdioIdentity } from "../auth/identity.ts";
import type { FactoryContext } from "../define/app-definition.ts";
import type { Runtime } from "../runtime.ts";
import type { Layer } from "./layer.ts";

/** Serves one lasting connection, such as stdio, in whichever era the client opens. */
export async function serveConnection(runtime: Runtime, transport: Transport, layers: Layer[] = []): Promise<void> {
  const identity = stdioIdentity(runtime.definition?.auth);
  const factory = (ctx: FactoryContext): Promise<McpServer> => runtime.createServer({ ...ctx, identity }, layers);
  if (await runtime.speaksModern()) {
    serveStdio(factory, { transport, onerror: (error) => runtime.report({ type: "error", error }) });
  } else {
    await (await factory({ era: "legacy" })).connect(transport);
  }
}
