// Runs first in each frame that the shell nests, and becomes the widget's page when told to.
import { watchPage } from "../../probe/watch-page.ts";
import { REFRESH_GLOBAL, STYLE_MARK } from "../../spec/dev-marks.ts";
import { CONTROL, type FromAgent, type Patch, type ToAgent } from "../frame-messages.ts";
import type { RefreshRuntime } from "../react-refresh.browser.ts";
import { capturePageState, restorePageState, trackPageState } from "./page-state.ts";

/** How long a page may take to show something for its result before it is shown as it is. */
const DRAWING_DEADLINE_MS = 200;

const shell = window.parent;
const send = (message: FromAgent): void => shell.postMessage({ [CONTROL]: message }, "*");

/** Unlike a timer or an animation frame, this is never throttled. */
function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => (port1.onmessage = resolve)).finally(() => port1.close());
}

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

function write(page: string): void {
  // This keeps the window, with the libraries in it, but drops its listeners.
  document.open();
  addEventListener("message", receive);
  watchPage((report) => send({ type: "report", report }));
  trackPageState();
  for (const type of ["pointerdown", "keydown"])
    addEventListener(type, () => send({ type: "user-input" }), { capture: true, passive: true });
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
  if (Object.keys(modules).length > 0 && !refresh?.apply(modules)) return false;
  return Object.entries(styles).every(([id, css]) => {
    const style = document.querySelector(`style[${STYLE_MARK}="${id}"]`);
    if (style) style.textContent = css;
    return style !== null;
  });
}

function whileEditing(edit: () => void): void {
  send({ type: "restoring", active: true });
  edit();
  void nextTask().then(() => send({ type: "restoring", active: false }));
}

function obey(message: ToAgent): void {
  switch (message.type) {
    case "evaluate":
      for (const textContent of message.scripts)
        document.head.append(Object.assign(document.createElement("script"), { textContent }));
      break;
    case "write":
      write(message.page);
      break;
    case "patch":
      send({ type: "patched", applied: applyPatch(message.patch) });
      break;
    case "await-drawing":
      void awaitDrawing();
      break;
    case "capture":
      send({ type: "captured", state: capturePageState() });
      break;
    case "restore":
      restorePageState(message.state, whileEditing);
      break;
  }
}

function receive(event: MessageEvent): void {
  if (event.source !== shell) return;
  if (!event.data?.[CONTROL]) {
    changesBeforeLastMessage = changes;
    return;
  }
  // The widget's own listeners come after this one, and must never hear of the shell.
  event.stopImmediatePropagation();
  obey(event.data[CONTROL]);
}

addEventListener("message", receive);
send({ type: "started" });
