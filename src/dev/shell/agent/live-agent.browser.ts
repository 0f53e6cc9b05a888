// Runs first in each frame that the shell nests, and becomes the widget's page when told to.
import { watchPage } from "../../../host/probe/watch-page.ts";
import { REFRESH_GLOBAL, STYLE_MARK } from "../../../protocol/dev-marks.ts";
import { AGENT_MARK, type Bearings, type FromAgent, type Patch, PORT_OFFER, type ToAgent } from "../frame-messages.ts";
import type { RefreshRuntime } from "../react-refresh.browser.ts";
import { isUsersDoing, noteSave, noteTouch, trackTimers, trackTouches } from "./initiative.ts";
import { nextTask } from "./next-task.ts";
import { capturePageState, restorePageState, trackPageState } from "./page-state.ts";
import {
  adoptHostGlobals,
  dispatchFromParent,
  followBearings,
  onSpareWheel,
  standInForParent,
  takeBearings,
  wearHostLook,
} from "./surroundings.ts";

/** How long a page may take to show something for its result before it is shown as it is. */
const DRAWING_DEADLINE_MS = 200;

let port: MessagePort;
const send = (message: FromAgent): void => port.postMessage(message);

let colorScheme: string | undefined;

/** A frame is transparent only while its colour scheme is its embedder's, so the shell must wear the widget's. */
function sendColorScheme(): void {
  const styled = document.documentElement ? getComputedStyle(document.documentElement).colorScheme : "";
  const value =
    styled === "normal"
      ? (document.querySelector<HTMLMetaElement>('meta[name="color-scheme"]')?.content ?? styled)
      : styled;
  if (value !== colorScheme) send({ type: "color-scheme", value });
  colorScheme = value;
}

let changes = 0;
let changesBeforeLastMessage = 0;
let onChange: (() => void) | undefined;

function write(page: string, bearings: Bearings | undefined): void {
  // This keeps the window, with the libraries in it, but drops its listeners.
  document.open();
  if (bearings) followBearings(bearings);
  adoptHostGlobals(page);
  watchPage((report) => send({ type: "report", report }));
  frameElement?.ownerDocument.defaultView?.__mcpAppEmulateTouch?.(window);
  trackPageState();
  trackTouches();
  onSpareWheel((init) => send({ type: "wheel", init }));
  addEventListener("DOMContentLoaded", () => {
    new MutationObserver(() => {
      changes++;
      onChange?.();
    }).observe(document.body ?? document, { childList: true, subtree: true, characterData: true, attributes: true });
    const schemes = new MutationObserver(sendColorScheme);
    schemes.observe(document.documentElement, { attributes: true });
    schemes.observe(document.head, { childList: true, subtree: true, attributes: true });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", sendColorScheme);
    sendColorScheme();
    send({ type: "parsed" });
  });
  document.write(page);
  document.close();
  wearHostLook();
}

async function awaitDrawing(): Promise<void> {
  if (changes === changesBeforeLastMessage) {
    await new Promise<void>((resolve) => {
      onChange = resolve;
      setTimeout(resolve, DRAWING_DEADLINE_MS);
    });
  }
  await nextTask();
  sendColorScheme();
  send({ type: "drawn" });
}

function applyPatch({ styles, modules }: Patch): boolean {
  const refresh: RefreshRuntime | undefined = Reflect.get(globalThis, REFRESH_GLOBAL);
  if (Object.keys(modules).length > 0) {
    // Fast Refresh runs effects again.
    noteSave();
    if (!refresh?.apply(modules)) return false;
  }
  return Object.entries(styles).every(([id, css]) => {
    const style = document.querySelector(`style[${STYLE_MARK}="${id}"]`);
    if (style) style.textContent = css;
    return style !== null;
  });
}

function deliver(message: unknown, origin: string): void {
  changesBeforeLastMessage = changes;
  // The model's call of one of the widget's tools is as deliberate as a click.
  if ((message as { method?: string } | undefined)?.method === "tools/call") noteTouch();
  dispatchFromParent(message, origin);
}

function obey(message: ToAgent): unknown {
  switch (message.type) {
    case "message":
      return deliver(message.message, message.origin);
    case "evaluate":
      return document.head.append(
        ...message.scripts.map((textContent) => Object.assign(document.createElement("script"), { textContent })),
      );
    case "look":
      return wearHostLook(message.look);
    case "write":
      return write(message.page, message.bearings);
    case "patch":
      return send({ type: "patched", applied: applyPatch(message.patch) });
    case "await-drawing":
      return awaitDrawing();
    case "locate":
      return send({ type: "located", bearings: takeBearings() });
    case "capture":
      return send({ type: "captured", state: capturePageState() });
    case "restore":
      return restorePageState(message.state, () => send({ type: "report", report: { kind: "unplaced-text" } }));
  }
}

addEventListener("message", ({ data, ports: [offered] }) => {
  if (data !== PORT_OFFER || !offered || port) return;
  port = offered;
  port.onmessage = (event) => obey(event.data);
  trackTimers();
  standInForParent((message) => send({ type: "message", message, isUsers: isUsersDoing() }));
  send({ type: "started" });
});
document.documentElement.toggleAttribute(AGENT_MARK, true);
