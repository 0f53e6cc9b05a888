// Stands in for the host, in the widget's own page.

import { isRecord } from "../../rules/shape.ts";
import { watchPage } from "../probe/watch-page.ts";
import { styleVariables } from "../theme.ts";
import { reloadOnSave } from "./follow-changes.ts";
import { PREVIEW_API, type PreviewState } from "./preview-state.ts";
import { encodeRawPayload } from "./raw-payload.ts";

interface Rpc {
  id?: unknown;
  method?: string;
  params?: Record<string, unknown>;
  result?: unknown;
  error?: unknown;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const MODES = ["inline", "fullscreen", "pip"];
const stateElement = document.getElementById("mcp-app-preview");
const state: PreviewState = JSON.parse(stateElement?.textContent ?? "");
const viewStateKey = `mcp-app-preview ${state.widget} ${state.payload?.slice(0, 200)}`;
const log = console.info;
const serverCalls = new Map<unknown, AbortController>();

// The app accepts messages only from `window.parent`, and an event's source can be a port.
const host = Object.assign(new MessageChannel().port1, {
  postMessage: (message: Rpc) => void fromWidget(structuredClone(message)),
});
Object.defineProperty(window, "parent", { value: host });

function toWidget(message: Rpc): void {
  setTimeout(() => dispatchEvent(new MessageEvent("message", { data: { jsonrpc: "2.0", ...message }, source: host })));
}

function post(path: string, body: unknown, signal?: AbortSignal): Promise<Response> {
  const headers = { "content-type": "application/json" };
  return fetch(`${location.origin}${PREVIEW_API}/${path}`, {
    method: "POST",
    headers,
    body: JSON.stringify(body),
    signal,
  });
}

async function askServer(request: Rpc): Promise<void> {
  const call = new AbortController();
  serverCalls.set(request.id, call);
  try {
    const response = await post("rpc", request, call.signal);
    if (!response.ok || !response.body) throw new Error(await response.text());
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", read = await reader.read(); !read.done; read = await reader.read()) {
      const lines = (rest + read.value).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) toWidget(JSON.parse(line));
    }
  } catch (error) {
    if (!call.signal.aborted) toWidget({ id: request.id, error: { code: -32000, message: String(error) } });
  }
  serverCalls.delete(request.id);
}

function handshake(protocolVersion: unknown): object {
  const modalities = { text: {}, image: {}, audio: {}, resource: {}, resourceLink: {}, structuredContent: {} };
  const granted = Object.fromEntries(
    ["openLinks", "downloadFile", "serverTools", "serverResources", "logging", "sampling"].map((name) => [name, {}]),
  );
  const { locale, timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return {
    protocolVersion,
    hostInfo: { name: "mcp-app preview", version: "1" },
    hostCapabilities: {
      ...granted,
      message: modalities,
      updateModelContext: modalities,
      viewState: { maxBytes: 65_536 },
    },
    hostContext: {
      theme: state.theme,
      styles: { variables: styleVariables(state.theme) },
      displayMode: "inline",
      availableDisplayModes: MODES,
      platform: "web",
      locale,
      timeZone,
      viewState: JSON.parse(sessionStorage.getItem(viewStateKey) ?? "null"),
    },
  };
}

function deliverPayload(): void {
  toWidget({ method: "ui/notifications/tool-input", params: { arguments: {} } });
  if (state.payload === undefined) return;
  const parsed: unknown = parseJson(state.payload);
  const params = {
    content: [{ type: "text", text: state.payload }],
    ...(isRecord(parsed) && { structuredContent: parsed }),
  };
  toWidget({ method: "ui/notifications/tool-result", params });
}

/** The answer to a request that a host would deal with by itself. */
function answer({ method, params = {} }: Rpc): object {
  if (method === "ui/set-view-state") sessionStorage.setItem(viewStateKey, JSON.stringify(params.state));
  if (method === "sampling/createMessage")
    return { role: "assistant", model: "none", content: { type: "text", text: "The preview has no model." } };
  if (method !== "ui/request-display-mode") return {};
  toWidget({ method: "ui/notifications/host-context-changed", params: { displayMode: params.mode } });
  return { mode: params.mode };
}

function fromWidget(message: Rpc): unknown {
  const { id, method, params } = message;
  if (method === undefined || method === "ui/notifications/size-changed") return;
  if (method === "ui/initialize") return toWidget({ id, result: handshake(params?.protocolVersion) });
  if (method === "ui/notifications/initialized") return deliverPayload();
  if (method === "notifications/cancelled") return serverCalls.get(params?.requestId)?.abort();
  if (/^(tools|resources|prompts)\//.test(method)) return askServer(message);
  const text = `${method} ${JSON.stringify(params ?? {})}`;
  log(`[to host] ${text}`);
  void post("log", { widget: state.widget, text: `to host: ${text.slice(0, 2000)}` }).catch(() => {});
  if (id !== undefined) toWidget({ id, result: answer(message) });
}

/** A browser sends nothing after a "#", so dev has seen only the start of a payload that holds one. */
function resendCutPayload(): void {
  const whole = encodeRawPayload(location.href);
  const hashesIn = (address: string): number => address.split("#").length;
  if (whole && hashesIn(whole) < hashesIn(location.href)) location.replace(whole);
}

// A host paints the page behind a transparent widget. In a layer, this yields to any style of the widget's.
const backdrop = `@layer preview { html { color-scheme: ${state.theme} } }`;
stateElement?.replaceWith(Object.assign(document.createElement("style"), { textContent: backdrop }));
watchPage((report) => void post("reports", { widget: state.widget, reports: [report] }).catch(() => {}));
resendCutPayload();
addEventListener("load", () => reloadOnSave(state));
// Browsers ask every page for an icon, and would log the refusal as the widget's fault.
document.head.append(Object.assign(document.createElement("link"), { rel: "icon", href: "data:," }));
