import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { kindOfPath } from "../../runtime/http/paths.ts";
import type { DevSession } from "../session.ts";
import type { Lease } from "../upstream/deployment.ts";
import { endToEndHeaders } from "../upstream/http-exchange.ts";
import { type AppRoutes, NotDeliveredError } from "../upstream/upstream.ts";

const MAX_ATTEMPTS = 3;
const BROKEN = "The server's process ended during this request, which was not sent again. Dev's terminal shows why.";

/** The rules for the app's routes on one port: dev's own, or the tunnel's. */
export interface RoutePolicy {
  exposes(routes: AppRoutes, pathname: string): boolean;
  /** Checks Host and Origin. If it returns false, it has sent the error. */
  guard(req: IncomingMessage, res: ServerResponse): boolean;
}

/** The normalized URL, as the app will see it. */
export function urlOf({ url = "/" }: IncomingMessage): URL {
  return new URL(`http://localhost${url.startsWith("/") ? url : "/"}`);
}

async function relay(answer: IncomingMessage, res: ServerResponse, lease: Lease): Promise<void> {
  res.writeHead(answer.statusCode ?? 502, endToEndHeaders(answer.headers));
  // Such a stream may never end, and must not keep a save waiting. Its client connects again.
  if (answer.headers["content-type"]?.startsWith("text/event-stream")) {
    lease.release();
    res.flushHeaders();
  }
  await pipeline(answer, res).catch(() => {});
}

/** Passes a request to the app's own routes, unbuffered. Returns false, with nothing sent, if it is not theirs. */
export async function serveAppRoute(
  session: DevSession,
  policy: RoutePolicy,
  req: IncomingMessage,
  res: ServerResponse,
): Promise<boolean> {
  const { pathname, search } = urlOf(req);
  if (session.isExternal || kindOfPath(pathname) !== "route") return false;
  const done = new AbortController();
  res.once("close", () => done.abort());
  await session.settled();

  for (let attempt = 1; ; attempt++) {
    const lease = await session.supervisor.acquire(`${req.method} ${pathname}`);
    if (!lease) return false;
    try {
      const { routes } = lease.deployment.server;
      if (!routes || !policy.exposes(routes, pathname)) return false;
      if (policy.guard(req, res)) await relay(await routes.send(req, pathname + search, done.signal), res, lease);
      return true;
    } catch (error) {
      if (done.signal.aborted) return true;
      if (error instanceof NotDeliveredError && attempt < MAX_ATTEMPTS) continue;
      lease.release("broken");
      res.writeHead(502, { "content-type": "text/plain" }).end(BROKEN);
      return true;
    } finally {
      lease.release();
    }
  }
}
