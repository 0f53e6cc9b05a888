import type { McpUiResourceMeta } from "@modelcontextprotocol/ext-apps";
import express, { type Request, type Response, type Router } from "express";
import type { PageOptions } from "../../dev/pages.ts";
import type { DevSession } from "../../dev/session.ts";
import { APP_MIME_TYPE, widgetUri } from "../../rules/constants.ts";
import { cspDirectives, cspHeader } from "../../rules/csp.ts";
import { suggest } from "../../rules/suggest.ts";
import { askApp } from "./ask-app.ts";
import { Changes } from "./changes.ts";
import { messagePage, withShim } from "./page.ts";
import { PREVIEW_API, type PreviewState } from "./preview-state.ts";
import { type PreviewRequest, parsePreviewRequest, Refusal } from "./request.ts";

interface Content {
  uri: string;
  mimeType?: string;
  text?: string;
  _meta?: { ui?: McpUiResourceMeta };
}

/** A widget, or the page that says why it can't be shown. */
interface Shown {
  status: number;
  widget?: string;
  html: string;
  ui?: McpUiResourceMeta;
}

function shownRefusal(error: unknown, widget?: string): Shown {
  if (!(error instanceof Refusal)) throw error;
  return { status: error.status, widget, html: messagePage(error.message) };
}

/** `/widget-preview`: a widget as an ordinary page, under its CSP, with a shim in place of the host. */
export function previewRouter(session: DevSession, options: PageOptions): Router {
  const changes = new Changes(session);

  async function ask<Result>(method: string, params: Record<string, unknown> = {}): Promise<Result> {
    const { result, error } = await askApp(session, options, { jsonrpc: "2.0", id: 0, method, params });
    if (error) throw new Refusal(500, session.error ?? error.message);
    return result as Result;
  }

  async function chooseWidget(wanted: string | undefined): Promise<[name: string, uri: string]> {
    const { resources } = await ask<{ resources: Content[] }>("resources/list");
    const listed = resources
      .filter(({ mimeType }) => mimeType === APP_MIME_TYPE)
      .map(({ uri }) => [uri.replace(/^.*\/|\.html$/g, ""), uri] as const);
    const widgets = new Map([
      ...session.widgets.names.map((name) => [name, widgetUri(name)] as const),
      ...listed.map(([name, uri]) => [decodeURIComponent(name), uri] as const),
    ]);
    const names = [...widgets.keys()];
    const name = wanted ?? (names.length === 1 ? names[0] : undefined);
    const uri = name && widgets.get(name);
    if (name && uri) return [name, uri];
    if (names.length === 0)
      throw new Refusal(404, session.error ?? "There is no widget yet. Add one with: mcp-app add NAME");
    if (name) throw new Refusal(404, `There is no widget "${name}". ${suggest(name, names)}`);
    throw new Refusal(
      400,
      `There are several widgets. Add widget=NAME to the address, with one of: ${names.join(", ")}.`,
    );
  }

  async function render(wanted: string | undefined): Promise<Shown> {
    await session.currentWorker();
    let widget = wanted;
    try {
      const [name, uri] = await chooseWidget(wanted);
      widget = name;
      const error = session.widgets.names.includes(name) ? (await session.widgets.document(name)).error : undefined;
      if (error) throw new Refusal(500, error);
      const [content] = (await ask<{ contents: Content[] }>("resources/read", { uri })).contents;
      if (content?.text === undefined) throw new Refusal(500, `${uri} has no text.`);
      return { status: 200, widget, html: content.text, ui: content._meta?.ui };
    } catch (error) {
      return shownRefusal(error, widget);
    }
  }

  async function servePage(req: Request, res: Response): Promise<void> {
    const { revision } = changes;
    let request: PreviewRequest;
    try {
      request = parsePreviewRequest(new URL(req.originalUrl, options.origin).search);
    } catch (error) {
      return sendPage(req, res, shownRefusal(error), { theme: "light", revision });
    }
    const { widget, theme, payload, warnings } = request;
    for (const warning of warnings) options.terminal.log("preview", warning, "warn");
    sendPage(req, res, await render(widget), { theme, payload, revision });
  }

  function sendPage(
    req: Request,
    res: Response,
    shown: Shown,
    given: Omit<PreviewState, "widget" | "fingerprint">,
  ): void {
    const state = { ...given, widget: shown.widget ?? "", fingerprint: changes.fingerprint(shown) };
    const directives = cspDirectives(shown.ui?.csp);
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
  return express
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
      session.printReports(String(req.body.widget), req.body.reports);
      res.end();
    })
    .post("/api/log", json, (req, res) => {
      options.terminal.log(`widget ${req.body.widget}`, String(req.body.text).slice(0, 2000));
      res.end();
    })
    .post("/api/rpc", json, async (req, res) => {
      const gone = new AbortController();
      res.once("close", () => gone.abort());
      const send = (message: unknown): unknown => res.write(`${JSON.stringify(message)}\n`);
      res.type("application/x-ndjson");
      send(await askApp(session, options, req.body, { signal: gone.signal, onNotification: send, asWidget: true }));
      res.end();
    });
}
