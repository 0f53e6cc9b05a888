// Hosts cache a widget by its hashed URI. A server that is asked for a hash other than its own can't tell an old chat
// or a rollback, which need its widget, from a rolling upgrade, where the host would keep old code under the new URI.
// So it serves its own widget with a script that asks again, each time it is shown, for exactly that hash.
import { scriptSafeJson } from "../../protocol/dev-marks.ts";

/** What comes before the first element in the head. Hosts add their scripts there, and must stay ahead of ours. */
const PREAMBLE = /^(?:\s|<!--.*?-->|<!doctype[^>]*>|<(?:html|head)(?:\s[^>]*)?>)*/is;
const SLOT = "<!--mcp-app:handover-->";
/** Nothing can close this element, so the rest of a document becomes hidden text. */
const SKIP_REST = '<plaintext style="display:none">';

/** Runs in the new page. The host has sent the tool's input and result already, and need not send them again. */
const REPLAY = `(notifications) => addEventListener("message", function replay({ source, data }) {
  if (source !== window.parent || !data?.result?.hostInfo) return;
  removeEventListener("message", replay);
  for (const data of notifications)
    setTimeout(() => dispatchEvent(Object.defineProperty(new MessageEvent("message", { data }), "source", { value: source })));
})`;

/**
 * Runs in the substitute, and does nothing more if the host or the server has no answer. The new page needs a new
 * window, as `document.open` would leave the old code's timers and globals. A `javascript:` URL makes one, except in a
 * frame without an origin. That one reloads (unless it is a blob, which may be revoked), and writes the new page before
 * the old code is parsed. A new window would lack the `window.openai` that ChatGPT sets, so there the substitute stays.
 */
const UPDATE = `({ uri, slot, replay, skipRest }) => {
  if (window.name.startsWith(slot)) {
    const [name, page] = JSON.parse(window.name.slice(slot.length));
    window.name = name;
    return document.write(page);
  }
  if (window.openai) return;
  const addedByHost = [...document.head.children].filter((node) => node !== document.currentScript).map((node) => node.outerHTML);
  const id = "mcp-app-update-" + Math.random();
  let input, result, isInUse;
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (isInUse = true), true);
  addEventListener("message", (event) => {
    const { source, data } = event;
    if (source !== window.parent || !data) return;
    if (data.method === "ui/notifications/tool-input") input = data;
    if (data.method === "ui/notifications/tool-result") {
      if (!result) window.parent.postMessage({ jsonrpc: "2.0", id, method: "resources/read", params: { uri } }, "*");
      result = data;
    }
    if (data.id !== id) return;
    event.stopImmediatePropagation?.();
    const html = data.result?.contents?.[0]?.text;
    if (isInUse || !html?.includes(slot)) return;
    const sent = JSON.stringify([input, result].filter(Boolean)).replaceAll("<", "\\\\u003c");
    const script = Object.assign(document.createElement("script"), { text: "(" + replay + ")(" + sent + ")" });
    if (window.origin !== "null") {
      window.__mcpAppUpdate = html.replace(slot, () => addedByHost.join("") + script.outerHTML);
      window.location.href = "javascript:__mcpAppUpdate";
    } else if (window.location.protocol !== "blob:") {
      window.name = slot + JSON.stringify([window.name, html.replace(slot, () => script.outerHTML) + skipRest]);
      window.location.reload();
    }
  }, true);
}`;

const prepend = (html: string, markup: string): string => html.replace(PREAMBLE, (preamble) => preamble + markup);

/** This build's widget, as a substitute for the one that `exactUri` names. */
export function withSelfUpdate(html: string, exactUri: string): string {
  const settings = scriptSafeJson({ uri: exactUri, slot: SLOT, replay: REPLAY, skipRest: SKIP_REST });
  return prepend(html, `<script>(${UPDATE})(${settings})</script>`);
}

/** This build's widget, ready to take a substitute's place. */
export function asUpdate(html: string): string {
  return prepend(html, SLOT);
}
