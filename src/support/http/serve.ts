import { createServer } from "node:http";
import express, { type Router } from "express";
import { browserAsset } from "../package.ts";
import { type ListenOptions, listen } from "./listen.ts";
import { createLocalGuard } from "./local-guard.ts";

export interface LocalServer {
  origin: string;
  close(): Promise<void>;
}

/** Serves a router behind the guard against foreign hosts and origins. */
export async function serveLocally(
  router: Router,
  { allowHosts, ...where }: ListenOptions & { allowHosts?: string[] },
): Promise<LocalServer> {
  const guard = createLocalGuard(allowHosts);
  const app = express().disable("x-powered-by").use(router);
  const server = createServer((req, res) => guard(req, res) && app(req, res));
  const origin = await listen(server, where);
  return {
    origin,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

/** Serves files that were built from `.browser.ts` entries, each under its own name. */
export function serveAssets(...files: string[]): Router {
  const router = express.Router();
  for (const file of files) {
    router.get(
      `/${file}`,
      (_req, res) => void res.type(file).set("cache-control", "no-cache").send(browserAsset(file)),
    );
  }
  return router;
}
