import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { createHttpApp } from "../../http/app.ts";
import { limitsOf } from "../../http/settings.ts";
import type { Runtime } from "../../runtime.ts";
import { SetupError } from "../../setup-error.ts";
import { compress } from "./compress.ts";
import { drain } from "./drain.ts";
import { waitForTurn } from "./pipelining.ts";
import { manageShutdown } from "./shutdown.ts";

/** Longer than a load balancer keeps an idle connection, so that it never sends on one that we are closing. */
const KEEP_ALIVE_MS = 75_000;

async function listen(server: Server): Promise<void> {
  const [host, port] = [process.env.HOST || "127.0.0.1", process.env.PORT || "3000"];
  try {
    await once(server.listen(Number(port), host), "listening");
  } catch (error) {
    throw new SetupError(`Cannot listen on ${host}:${port} (${(error as Error).message}). Check PORT and HOST.`);
  }
  const bound = (server.address() as AddressInfo).port;
  process.stdout.write(`Listening on http://${host.includes(":") ? `[${host}]` : host}:${bound}/mcp\n`);
}

export async function serveOverHttp(runtime: Runtime): Promise<void> {
  const { rate, callSeconds, receiveSeconds } = limitsOf(runtime.definition?.limits);
  const app = await createHttpApp(runtime, { env: process.env, compress });
  let isStopping = false;

  const receiveMs = Math.ceil(receiveSeconds * 1000);
  const server = createServer(
    {
      keepAliveTimeout: KEEP_ALIVE_MS,
      requestTimeout: receiveMs,
      headersTimeout: receiveMs,
      connectionsCheckingInterval: 1000,
    },
    getRequestListener(async (request, bindings) => {
      const { incoming, outgoing } = bindings as HttpBindings;
      if (!outgoing.socket) await waitForTurn(incoming, outgoing);
      if (isStopping && incoming.url === "/healthz") return Response.json({ status: "stopping" }, { status: 503 });
      const remoteAddress = rate ? incoming.socket.remoteAddress : undefined;
      const response = await app.fetch(request, { remoteAddress, platform: { env: bindings } });
      if (isStopping && !server.listening) outgoing.setHeader("connection", "close");
      return response;
    }),
  );
  // Drops a client that has stopped reading.
  server.timeout = callSeconds * 1000 + KEEP_ALIVE_MS;

  async function finishCalls(): Promise<void> {
    isStopping = true;
    await Promise.all([drain(server, runtime.running, callSeconds * 1000), app.endStreams()]);
  }
  manageShutdown({ drain: finishCalls, onRepeatedSignal: () => process.exit(1) }, runtime.report);
  await listen(server);
}
