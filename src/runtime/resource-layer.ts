import type { ListResourcesResult, McpServer, ReadResourceResult, Resource } from "@modelcontextprotocol/server";
import { APP_MIME_TYPE, widgetUri } from "../rules/constants.ts";
import { appContext } from "./app-context.ts";
import { withChatGptResourceKeys } from "./chatgpt-meta.ts";
import { intercept, registeredResource } from "./sdk-internals.ts";
import type { WidgetCatalog } from "./widget-catalog.ts";

/** The SDK doesn't copy a resource's MIME type or metadata onto its content, and hosts differ in which they read. */
function completed<Item extends Pick<Resource, "uri" | "mimeType" | "_meta">>(
  item: Item,
  listing: Partial<Resource> = {},
): Item {
  const _meta = withChatGptResourceKeys({ ...listing._meta, ...item._meta }, listing.description);
  return { ...item, mimeType: item.mimeType ?? listing.mimeType ?? APP_MIME_TYPE, ...(_meta && { _meta }) };
}

/** Serves every widget as a resource. One that the user registers under the same URI takes its place. */
export function addResourceLayer(server: McpServer, catalog: WidgetCatalog, listWidgets: boolean): void {
  intercept<ListResourcesResult>(server, "resources/list", async (request, ctx, next) => {
    const result = await next(request, ctx);
    const names = listWidgets && !request.params.cursor ? catalog.names() : [];
    const widgets = names
      .filter((name) => !registeredResource(server, widgetUri(name)))
      .map((name) => catalog.describe(name));
    const own = result.resources.map((resource) =>
      resource.uri.startsWith("ui://") ? completed(resource, resource) : resource,
    );
    return {
      ...result,
      resources: [...own, ...widgets].map((entry) => ({ ...entry, uri: catalog.currentUri(entry.uri, server) })),
    };
  });

  intercept<ReadResourceResult>(server, "resources/read", async (request, ctx, next) => {
    const asked = request.params.uri;
    if (typeof asked !== "string" || !asked.startsWith("ui://")) return next(request, ctx);
    const name = catalog.nameOf(asked);
    const uri = name === undefined ? asked : widgetUri(name);
    const own = registeredResource(server, uri);
    if (name !== undefined && !own) {
      const { mimeType, _meta } = catalog.describe(name);
      return { contents: [{ uri: asked, mimeType, text: await catalog.html(name, appContext(server, ctx)), _meta }] };
    }
    const result = await next({ ...request, params: { ...request.params, uri } }, appContext(server, ctx));
    if (!Array.isArray(result?.contents)) return result;
    return {
      ...result,
      contents: result.contents.map((item) =>
        completed(item.uri === uri ? { ...item, uri: asked } : item, own?.metadata),
      ),
    };
  });
}
