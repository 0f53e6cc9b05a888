// ChatGPT reads the standard keys, but was reported to take a CSP only from its own. All are derived, and a key that
// the user wrote wins.
import type { McpUiResourceMeta } from "@modelcontextprotocol/ext-apps";
import { isVisibleTo, type WireTool } from "../../diagnostics/metadata/tool.ts";
import { isRecord } from "../../diagnostics/shape.ts";

type Meta = Record<string, unknown>;

export function withChatGptResourceKeys(meta: Meta | undefined, description: string | undefined): Meta | undefined {
  const { csp, prefersBorder } = (meta?.ui ?? {}) as McpUiResourceMeta;
  const own = meta?.["openai/widgetCSP"];
  const merged = {
    ...(description && { "openai/widgetDescription": description }),
    ...(prefersBorder !== undefined && { "openai/widgetPrefersBorder": prefersBorder }),
    ...meta,
    ...(csp && {
      "openai/widgetCSP": {
        connect_domains: csp.connectDomains ?? [],
        resource_domains: csp.resourceDomains ?? [],
        ...(csp.frameDomains && { frame_domains: csp.frameDomains }),
        ...(isRecord(own) && own),
      },
    }),
  };
  return Object.keys(merged).length > 0 ? merged : undefined;
}

export function chatGptToolKeys(tool: WireTool, resourceUri: string | undefined): Meta {
  return {
    ...(resourceUri && { "openai/outputTemplate": resourceUri }),
    "openai/widgetAccessible": isVisibleTo(tool, "app"),
    ...(!isVisibleTo(tool, "model") && { "openai/visibility": "private" }),
  };
}
