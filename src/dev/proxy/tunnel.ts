import { createServer } from "node:http";
import { listen } from "../../support/listen.ts";
import { createLocalGuard } from "../../support/local-guard.ts";
import type { Terminal } from "../terminal.ts";
import { isMcpRoute, refusalPrinter, serveAdmitted } from "./door-policy.ts";
import { HttpFront } from "./http-front.ts";
import type { McpProxy } from "./proxy.ts";
import { runCloudflared } from "./tunnel-program.ts";

/**
 * Makes MCP public, and gives the connector's URL. The tunnel ends at a port of its own, which has no route to the
 * workbench or the preview, whatever headers arrive.
 */
export async function openTunnel(proxy: McpProxy, terminal: Terminal, allowHosts: string[]): Promise<string> {
  const front = new HttpFront(proxy);
  const onRefusal = refusalPrinter(terminal);
  let isAllowed = createLocalGuard(allowHosts, { onRefusal });
  const server = createServer({ keepAliveTimeout: 120_000 }, (req, res) => {
    if (!isMcpRoute(req.url)) res.writeHead(404).end("Not found. The MCP endpoint is /mcp.");
    else if (isAllowed(req, res)) serveAdmitted(front, req, res).catch(() => res.destroy());
  });
  const local = await listen(server, { host: "127.0.0.1", port: 0, defaultPort: 0 });
  const origin = await runCloudflared(local, (cause) =>
    terminal.log("tunnel", `${cause}\nThe connector URL no longer works. Start dev again for a new one.`, "error"),
  );
  isAllowed = createLocalGuard([...allowHosts, origin], { onRefusal });
  return `${origin}/mcp`;
}
