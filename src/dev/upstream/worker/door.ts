import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { createHttpApp } from "../../../runtime/http/app.ts";
import { closedUntilReady } from "../../../runtime/http/closed-until-ready.ts";
import { kindOfPath, notFound } from "../../../runtime/http/paths.ts";
import type { Runtime } from "../../../runtime/runtime.ts";
import { DEV_HEADER, type Door } from "./messages.ts";
import { createTestUserApp } from "./test-user-app.ts";

/** Above the front door's own limit. */
const MAX_HEADER_BYTES = 4 * 1024 * 1024;

/**
 * Serves the HTTP app of a build, to dev alone. Faulty auth closes the app instead of failing its load, as dev would
 * then go back to the version before, which may have had no auth.
 */
export async function openDoor(runtime: Runtime): Promise<Door> {
  const app = closedUntilReady<void>(
    () => createHttpApp(runtime, { env: process.env, isGuarded: true }),
    runtime.report,
  );
  await app();
  const testUserApp = closedUntilReady<void>(() => createTestUserApp(runtime), runtime.report);
  const { auth, routes, tunnelRoutes = [] } = runtime.definition ?? {};
  const hasAuth = auth !== undefined && auth?.type !== "none";
  const secret = randomUUID();

  async function serve(request: Request, env: object): Promise<Response> {
    const [claimed, purpose, address, testUser] = request.headers.get(DEV_HEADER)?.split(" ") ?? [];
    if (claimed !== secret) return new Response("Use the address that mcp-app dev shows.", { status: 403 });
    const isRoute = kindOfPath(new URL(request.url).pathname) === "route";
    if (isRoute !== (purpose === "route")) return notFound();
    request.headers.delete(DEV_HEADER);
    const facts = { remoteAddress: address || undefined, isUnmetered: !address, platform: { env } };
    if (!testUser || !hasAuth) return (await app()).fetch(request, facts);
    request.headers.set("authorization", `Bearer ${testUser}`);
    return (await testUserApp()).fetch(request, facts);
  }

  const server = createServer({ keepAliveTimeout: 0, maxHeaderSize: MAX_HEADER_BYTES }, getRequestListener(serve));
  // The channel to dev alone keeps the worker alive, so that it can end as soon as the user's code has.
  server.unref().on("connection", (socket) => socket.unref());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return { port, secret, hasAuth, routes: routes && { tunneled: [...tunnelRoutes] } };
}
