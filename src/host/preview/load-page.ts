import type { McpUiResourceMeta } from "@modelcontextprotocol/ext-apps";
import { suggest } from "../../diagnostics/suggest.ts";
import type { Requester } from "../../mcp-client/requests.ts";
import { APP_MIME_TYPE, widgetUri } from "../../protocol/constants.ts";
import { messageOf } from "../../support/user-error.ts";
import { isReadOnly } from "../call/tools.ts";
import { readWidget } from "../call/widget-resource.ts";
import { messagePage } from "./page.ts";
import { PreviewError } from "./request.ts";
import type { PreviewSource } from "./source.ts";

/** A widget, or the page that says why it can't be shown. */
export interface PreviewPage {
  status: number;
  widget?: string;
  html: string;
  meta?: McpUiResourceMeta;
  readOnlyTools?: string[];
}

export function errorPage(error: unknown, widget?: string): PreviewPage {
  return { status: error instanceof PreviewError ? error.status : 500, widget, html: messagePage(messageOf(error)) };
}

/** The URI of each widget, by its name. */
async function listWidgets(source: PreviewSource, server: Requester): Promise<Map<string, string>> {
  const widgets = new Map(source.widgetNames().map((name) => [name, widgetUri(name)]));
  const { resources } = await server.request("resources/list");
  for (const { uri, mimeType } of resources) {
    if (mimeType !== APP_MIME_TYPE) continue;
    widgets.set(source.widgetNameOf(uri) ?? decodeURIComponent(uri.replace(/^.*\/|\.html$/g, "")), uri);
  }
  return widgets;
}

function chooseWidget(widgets: Map<string, string>, wanted: string | undefined): { name: string; uri: string } {
  const names = [...widgets.keys()];
  const name = wanted ?? (names.length === 1 ? names[0] : undefined);
  const uri = name && widgets.get(name);
  if (name && uri) return { name, uri };
  if (names.length === 0) throw new PreviewError(404, "There is no widget yet. Add one with: mcp-app add NAME");
  if (name) throw new PreviewError(404, `There is no widget "${name}". ${suggest(name, names)}`);
  throw new PreviewError(
    400,
    `There are several widgets. Add widget=NAME to the address, with one of: ${names.join(", ")}.`,
  );
}

/** What the preview shows for the `widget` parameter of its address. */
export async function loadPreviewPage(
  source: PreviewSource,
  server: Requester,
  wanted: string | undefined,
): Promise<PreviewPage> {
  await source.settled();
  let widget = wanted;
  try {
    const widgets = await listWidgets(source, server);
    const serverError = source.serverError();
    if (widgets.size === 0 && serverError) throw new PreviewError(404, serverError);
    const { name, uri } = chooseWidget(widgets, wanted);
    widget = name;
    const compileError = await source.compileError(name);
    if (compileError) throw new PreviewError(500, compileError);
    const { html, meta } = await readWidget(server, uri);
    const { tools } = await server.request("tools/list").catch(() => ({ tools: [] }));
    return { status: 200, widget, html, meta, readOnlyTools: tools.filter(isReadOnly).map(({ name }) => name) };
  } catch (error) {
    // A request that failed says less than the reason why the server is down.
    return errorPage(error instanceof PreviewError ? error : (source.serverError() ?? error), widget);
  }
}
