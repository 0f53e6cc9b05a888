import express, { type Request, type Response, type Router } from "express";
import { cspDirectives, cspHeader } from "../../rules/csp.ts";
import { PLAIN_HEADER } from "../../rules/live-protocol.ts";
import { isVisibleTo } from "../../rules/tool-rules.ts";
import { messageOf } from "../../support/user-error.ts";
import { Connection } from "../connection.ts";
import { Changes } from "./changes.ts";
import { withShim } from "./page.ts";
import { PREVIEW_API, type PreviewState } from "./preview-state.ts";
import { type PreviewRequest, parsePreviewRequest } from "./request.ts";
import { type Shown, shownFailure, showWidget } from "./shown-widget.ts";
import type { PreviewSource } from "./source.ts";

export interface Preview {
  /** Mount it at `/widget-preview`, behind the local guard. */
  router: Router;
  close(): Promise<void>;
}

/** A widget as an ordinary page, under its CSP, with the host inside that page. */
export function createPreview(
  source: PreviewSource,
  target: { url: string; headers: Record<string, string> },
): Preview {
  const changes = new Changes(source);
  const connection = new Connection({ ...target, headers: { ...target.headers, [PLAIN_HEADER]: "1" } });
  const render = (wanted: string | undefined): Promise<Shown> => showWidget(source, connection, wanted);
  let serverVersion = source.serverVersion();
  source.subscribe(() => {
    // A new server may have other capabilities, or speak another era.
    if (source.serverVersion() !== serverVersion) connection.renew();
    serverVersion = source.serverVersion();
  });

  async function servePage(req: Request, res: Response): Promise<void> {
    const { revision } = changes;
    let request: PreviewRequest;
    try {
      request = parsePreviewRequest(new URL(req.originalUrl, target.url).search);
    } catch (error) {
      return sendPage(req, res, shownFailure(error), { theme: "light", revision });
    }
    const { widget, theme, payload, warnings } = request;
    for (const warning of warnings) source.log("preview", warning, "warn");
    sendPage(req, res, await render(widget), { theme, payload, revision });
  }

  function sendPage(
    req: Request,
    res: Response,
    shown: Shown,
    given: Omit<PreviewState, "widget" | "fingerprint">,
  ): void {
    const state = { ...given, widget: shown.widget ?? "", fingerprint: changes.fingerprint(shown) };
    const directives = cspDirectives(shown.meta?.csp);
    // The shim needs one path of ours. In a host, 'self' is an empty sandbox, so here it must not mean dev.
    const declared = directives["connect-src"]?.filter((source) => !source.startsWith("'")) ?? [];
    const connect = [...declared, `${req.get("host")}${PREVIEW_API}/`];
    res.set({
      "content-security-policy": cspHeader({ ...directives, "connect-src": connect, "frame-ancestors": ["'self'"] }),
      "referrer-policy": "no-referrer",
    });
    res.status(shown.status).type("html").send(withShim(shown.html, state));
  }

  const json = express.json({ limit: "4mb" });
  const router = express
    .Router()
    .use((_req, res, next) => {
      res.set("cache-control", "no-store");
      next();
    })
    .get("/", servePage)
    .get("/api/revision", (req, res) => changes.serveRevision(req, res))
    .get("/api/fingerprint", async (req, res) => {
      const shown = await render(String(req.query.widget ?? "") || undefined);
      res.json(changes.fingerprint(shown));
    })
    .post("/api/reports", json, (req, res) => {
      source.printReports(String(req.body.widget), req.body.reports);
      res.end();
    })
    .post("/api/log", json, (req, res) => {
      source.log(`widget ${req.body.widget}`, String(req.body.text).slice(0, 2000));
      res.end();
    })
    .post("/api/rpc", json, async (req, res) => {
      const gone = new AbortController();
      res.once("close", () => gone.abort());
      const send = (message: unknown): unknown => res.write(`${JSON.stringify(message)}\n`);
      res.type("application/x-ndjson");
      const { id, method, params: { _meta, ...params } = {} } = req.body;
      try {
        const tools = method === "tools/call" ? (await connection.request("tools/list")).tools : [];
        if (tools.some((tool) => tool.name === params.name && !isVisibleTo(tool, "app")))
          throw new Error(`Hosts refuse a widget's call to ${params.name}: its visibility lacks "app".`);
        const onProgress = (progress: object): unknown =>
          send({ method: "notifications/progress", params: { ...progress, progressToken: _meta?.progressToken } });
        send({ id, result: await connection.request(method, params, { signal: gone.signal, onProgress }) });
      } catch (error) {
        send({ id, error: { code: -32000, message: messageOf(error) } });
      }
      res.end();
    });
  return { router, close: () => connection.close() };
}
