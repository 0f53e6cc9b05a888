import type { RequestListener } from "node:http";
import express, { type ErrorRequestHandler } from "express";
import { previewRouter } from "../host/preview/routes.ts";
import { messageOf } from "../support/user-error.ts";
import type { DevSession } from "./session.ts";
import type { Terminal } from "./terminal.ts";

export interface PageOptions {
  origin: string;
  host: string;
  allowHosts: string[];
  /** Sent to the app with each request that a page makes, such as a token. */
  headers: Record<string, string>;
  terminal: Terminal;
}

export interface Pages {
  handle: RequestListener;
  close(): Promise<void>;
}

async function workbenchFor(session: DevSession, { origin, host, allowHosts, headers }: PageOptions) {
  const { createWorkbench } = await import("../host/workbench/index.ts");
  let version = 0;
  session.on("change", (what) => what === "server" && version++);
  return createWorkbench({
    target: { url: `${origin}/mcp`, headers },
    projectRoot: session.project.root,
    host,
    allowHosts,
    serverStatus: {
      current: () => ({ version, error: session.error, findings: session.status.findings }),
      subscribe(listener) {
        const onChange = (what: string): unknown => what !== "widget" && listener();
        session.on("change", onChange);
        return () => void session.off("change", onChange);
      },
    },
  });
}

/** Every route of dev but MCP's own. */
export function createPages(session: DevSession, options: PageOptions): Pages {
  let workbench: ReturnType<typeof workbenchFor> | undefined;
  const sendError: ErrorRequestHandler = (error, _req, res, _next) =>
    void res
      .status(error.status ?? 500)
      .type("text")
      .send(messageOf(error));
  const app = express()
    .disable("x-powered-by")
    .disable("etag")
    .use("/widget-preview", previewRouter(session, options))
    .use(async (req, res, next) => {
      workbench ??= workbenchFor(session, options);
      (await workbench).router(req, res, next);
    })
    .use((_req, res) => void res.status(404).type("text").send("Not found. Dev serves /, /mcp and /widget-preview."))
    .use(sendError);
  return { handle: app, close: async () => (await workbench)?.close() };
}
