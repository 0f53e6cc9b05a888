import { randomUUID } from "node:crypto";
import type { McpUiResourceMeta } from "@modelcontextprotocol/ext-apps";
import express, { type Request, type Response, type Router } from "express";
import { APP_MIME_TYPE, widgetUri } from "../../spec/constants.ts";
import { cspDirectives, cspHeader } from "../../spec/csp.ts";
import { suggest } from "../../spec/suggest.ts";
import type { PageOptions } from "../pages.ts";
import type { DevSession } from "../session.ts";
import { askApp } from "./ask-app.ts";
import { messagePage, withShim } from "./page.ts";
import { PREVIEW_API, type PreviewState } from "./preview-state.ts";

const MAX_PAYLOAD_CHARACTERS = 200_000;
const HOLD_MS = 20_000;

interface Content {
  uri: string;
  mimeType?: string;
  text?: string;
  _meta?: { ui?: McpUiResourceMeta };
}

class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** `/widget-preview`: a widget as an ordinary page, under its CSP, with a shim in place of the host. */
export function previewRouter(session: DevSession, options: PageOptions): Router {
  let revision = randomUUID();
  session.on("change", () => (revision = randomUUID()));

  async function ask<Result>(method: string, params: Record<string, unknown> = {}): Promise<Result> {
    const { result, error } = await askApp(session, options, { jsonrpc: "2.0", id: 0, method, params });
    if (error) throw new Refusal(500, session.error ?? error.message);
    return result as Result;
  }

  async function chooseWidget(wanted: string | null): Promise<[name: string, uri: string]> {
    const { resources } = await ask<{ resources: Content[] }>("resources/list");
    const listed = resources
      .filter(({ mimeType }) => mimeType === APP_MIME_TYPE)
      .map(({ uri }) => [uri.replace(/^.*\/|\.html$/g, ""), uri] as const);
    const widgets = new Map([
      ...session.widgets.names.map((name) => [name, widgetUri(name)] as const),
      ...listed.map(([name, uri]) => [decodeURIComponent(name), uri] as const),
    ]);
    const names = [...widgets.keys()];
    const name = wanted?.normalize() ?? (names.length === 1 ? names[0] : undefined);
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

  async function render(query: URLSearchParams, state: PreviewState): Promise<Content> {
    if (
      state.payload &&
      state.payload.length > MAX_PAYLOAD_CHARACTERS &&
      [...state.payload].length > MAX_PAYLOAD_CHARACTERS
    ) {
      throw new Refusal(
        413,
        `The payload is over ${MAX_PAYLOAD_CHARACTERS.toLocaleString("en")} characters. Hosts cut results off well before that.`,
      );
    }
    if (!["light", "dark"].includes(query.get("theme") ?? "light"))
      throw new Refusal(400, "theme must be light or dark.");
    const [name, uri] = await chooseWidget(query.get("widget"));
    state.widget = name;
    const error = session.widgets.names.includes(name) ? (await session.widgets.document(name)).error : undefined;
    if (error) throw new Refusal(500, error);
    const [content] = (await ask<{ contents: Content[] }>("resources/read", { uri })).contents;
    if (content?.text === undefined) throw new Refusal(500, `${uri} has no text.`);
    return content;
  }

  async function servePage(req: Request, res: Response): Promise<void> {
    const query = new URL(req.originalUrl, options.origin).searchParams;
    await session.currentWorker();
    const state: PreviewState = {
      widget: "",
      theme: query.get("theme") === "dark" ? "dark" : "light",
      payload: query.get("payload") ?? undefined,
      revision,
    };
    const content = await render(query, state).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      res.status(error.status);
      return { uri: "", text: messagePage(error.message) } as Content;
    });
    const directives = cspDirectives(content._meta?.ui?.csp);
    // The shim needs one path of ours. In a host, 'self' is an empty sandbox, so here it must not mean dev.
    const declared = directives["connect-src"]?.filter((source) => !source.startsWith("'")) ?? [];
    const connect = [...declared, `${req.get("host")}${PREVIEW_API}/`];
    res.set({
      "content-security-policy": cspHeader({ ...directives, "connect-src": connect, "frame-ancestors": ["'self'"] }),
      "referrer-policy": "no-referrer",
    });
    res.type("html").send(withShim(content.text ?? "", state));
  }

  function serveRevision(req: Request, res: Response): void {
    const answer = (): unknown => res.headersSent || res.json(revision);
    const timer = setTimeout(answer, req.query.after === revision ? HOLD_MS : 0);
    session.on("change", answer);
    res.once("close", () => {
      clearTimeout(timer);
      session.off("change", answer);
    });
  }

  const json = express.json({ limit: "4mb" });
  return express
    .Router()
    .use((_req, res, next) => {
      res.set("cache-control", "no-store");
      next();
    })
    .get("/", servePage)
    .get("/api/revision", serveRevision)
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
