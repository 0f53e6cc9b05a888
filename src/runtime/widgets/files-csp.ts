import type { WireResource } from "../../diagnostics/metadata/resource.ts";
import { isRecord } from "../../diagnostics/shape.ts";
import { withChatGptResourceKeys } from "./chatgpt-meta.ts";

/** What has the wrong shape stays, for the rules to report. */
function withSource(csp: unknown = {}, keys: string[], source: string): unknown {
  if (!isRecord(csp)) return csp;
  const extended = (list: unknown = []): unknown => (Array.isArray(list) ? [...new Set([...list, source])] : list);
  return { ...csp, ...Object.fromEntries(keys.map((key) => [key, extended(csp[key])])) };
}

/** A widget's listing or content, with a csp that lets it show and fetch what `source` serves. */
export function withFilesCsp<Item extends WireResource>(item: Item, source: string): Item {
  const { ui = {}, "openai/widgetCSP": chatGptCsp } = item._meta ?? {};
  if (!isRecord(ui)) return item;
  const csp = withSource(ui.csp, ["resourceDomains", "connectDomains"], source);
  const forChatGpt = isRecord(chatGptCsp) && {
    "openai/widgetCSP": withSource(chatGptCsp, ["resource_domains", "connect_domains"], source),
  };
  return { ...item, _meta: withChatGptResourceKeys({ ...item._meta, ui: { ...ui, csp }, ...forChatGpt }, undefined) };
}
