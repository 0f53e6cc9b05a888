// Makes the nested page behave as if it were the host's own frame.

import { reliesOnOpenAi } from "../../../diagnostics/rules/openai-rules.ts";
import { connectOpenAiPage } from "../../../host/probe/openai-handshake.ts";
import { guardOpenAi } from "../../../host/reload/writes/openai-writes.ts";
import type { GuardWrite } from "../../../host/reload/writes/write.ts";
import { GLOBALS_EVENT } from "../../../widget/openai/translate.ts";
import type { HostStyles, StartState } from "../frame-messages.ts";

const shell = window.parent;
let fakeParent: unknown;

/** Makes `window.parent.postMessage` call `post`. */
export function replaceParent(post: (message: unknown) => void): void {
  fakeParent = new Proxy({}, { get: (_, key) => (key === "postMessage" ? post : Reflect.get(shell, key)) });
  Object.assign(window, { parent: fakeParent });
}

export function dispatchFromParent(data: unknown, origin: string): void {
  const event = new MessageEvent("message", { data, origin });
  dispatchEvent(Object.defineProperty(event, "source", { value: fakeParent }));
}

/** A page that has only the host's window.openai needs its events, and a handshake for the shell to pass on. */
function followHostsOpenAi(page: string): void {
  const relay = ({ detail }: CustomEventInit): boolean => dispatchEvent(new CustomEvent(GLOBALS_EVENT, { detail }));
  shell.addEventListener(GLOBALS_EVENT, relay);
  addEventListener("pagehide", () => shell.removeEventListener(GLOBALS_EVENT, relay));
  if (reliesOnOpenAi(page) && !("ExtApps" in window)) addEventListener("DOMContentLoaded", connectOpenAiPage);
}

/** Such as ChatGPT's `openai`. */
export function copyHostGlobals(page: string, guard: GuardWrite): void {
  // An origin of "null" may not look into the shell.
  if (origin === "null") return;
  for (const name of Object.keys(shell).filter((key) => !(key in window) && !/^\d+$/.test(key)))
    Reflect.set(window, name, Reflect.get(shell, name));
  const openai = Reflect.get(shell, "openai");
  if (!openai) return;
  Object.assign(window, { openai: guardOpenAi(guard, openai) });
  followHostsOpenAi(page);
}

const hostStyle = document.createElement("style");
let styles: HostStyles = { css: "", bodyClasses: [] };

/** Call again whenever the page has a new head or body. */
export function applyHostStyles(next: HostStyles = styles): void {
  for (const name of styles.bodyClasses) document.body?.classList.remove(name);
  styles = next;
  for (const name of styles.bodyClasses) document.body?.classList.add(name);
  hostStyle.textContent = styles.css;
  if (styles.css) document.head?.prepend(hostStyle);
}

export function readStartState(): StartState {
  const widget = Reflect.get(window, Symbol.for("create-mcp-app.widget"));
  const viewState = widget?.state.viewState;
  const hasViewState = viewState && Object.keys(viewState).length > 0;
  return {
    url: location.href,
    historyState: history.state,
    viewState: hasViewState ? JSON.parse(JSON.stringify(viewState)) : undefined,
  };
}

export function restoreLocation({ url, historyState }: StartState): void {
  // A frame without an origin stays at about:srcdoc, and may not be given another address.
  if (url.startsWith("about:")) return;
  history.replaceState(historyState, "", url);
}

function canScroll(box: Element, deltaY: number): boolean {
  const isPage = box === document.scrollingElement;
  if (!isPage && !/auto|scroll/.test(getComputedStyle(box).overflowY)) return false;
  return deltaY < 0 ? box.scrollTop > 0 : box.scrollHeight - box.clientHeight - box.scrollTop > 2;
}

/** Events don't leave a frame, and a host such as VS Code listens for the wheel to scroll its chat. */
export function onUnusedWheel(listener: (init: WheelEventInit) => void): void {
  function passOn(event: WheelEvent): void {
    const { deltaX, deltaY, deltaZ, deltaMode } = event;
    const boxes = event.composedPath().filter((target) => target instanceof Element);
    if (event.defaultPrevented || boxes.some((box) => canScroll(box, deltaY))) return;
    listener({ deltaX, deltaY, deltaZ, deltaMode });
  }
  addEventListener("wheel", passOn, { passive: true });
}
