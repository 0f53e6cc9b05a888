// Runs first in each frame that the shell nests, and becomes the widget's page when told to.
import { watchPage } from "../../../host/probe/watch-page.ts";
import { freezeFields } from "../../../host/reload/fields/edits.ts";
import {
  capturePageState,
  discardTexts,
  restorePageState,
  trackPageState,
} from "../../../host/reload/fields/page-state.ts";
import { nextTask } from "../../../host/reload/next-task.ts";
import {
  currentTrigger,
  notePatch,
  noteReceived,
  noteSent,
  trackTimers,
  userTimersDone,
} from "../../../host/reload/trigger.ts";
import { guardNetworkWrites } from "../../../host/reload/writes/network-writes.ts";
import type { GuardWrite, WriteActions } from "../../../host/reload/writes/write.ts";
import { REFRESH_GLOBAL, STYLE_MARK } from "../../../protocol/dev-marks.ts";
import type { Message } from "../../../widget/host-link.ts";
import {
  AGENT_MARK,
  type FromAgent,
  type Patch,
  PORT_OFFER,
  type StartState,
  type ToAgent,
} from "../frame-messages.ts";
import type { RefreshRuntime } from "../react-refresh.browser.ts";
import {
  applyHostStyles,
  copyHostGlobals,
  dispatchFromParent,
  onUnusedWheel,
  readStartState,
  replaceParent,
  restoreLocation,
} from "./host-environment.ts";

/** How long a page may take to show something for its result before it is shown as it is. */
const DRAWING_DEADLINE_MS = 200;

let port: MessagePort;
const send = (message: FromAgent): void => port.postMessage(message);

const pendingWrites = new Map<number, WriteActions>();
let lastWriteId = 0;

/** The guard is in the shell, where it outlives this frame. */
const guard: GuardWrite = (write, actions) => {
  pendingWrites.set(++lastWriteId, actions);
  send({ type: "write", id: lastWriteId, write, trigger: currentTrigger() });
};

async function applyDecision({ id, action, answer }: ToAgent & { type: "write-decision" }): Promise<void> {
  const actions = pendingWrites.get(id);
  pendingWrites.delete(id);
  if (action === "send") send({ type: "write-answered", id, answer: await actions?.send() });
  else actions?.[action](answer);
}

let colorScheme: string | undefined;

/** A frame is transparent only while its colour scheme is its embedder's, so the shell must use the widget's. */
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

function load(page: string, startState: StartState | undefined): void {
  // This keeps the window, with the libraries in it, but drops its listeners.
  document.open();
  if (startState) restoreLocation(startState);
  copyHostGlobals(page, guard);
  watchPage((report) => send({ type: "report", report }));
  frameElement?.ownerDocument.defaultView?.__mcpAppEmulateTouch?.(window);
  trackPageState((texts) => send({ type: "unrestored", texts }));
  onUnusedWheel((init) => send({ type: "wheel", init }));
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
  applyHostStyles();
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
    // React drops a component's state and elements if its hooks or its tree have changed, or if it throws.
    const state = capturePageState();
    notePatch();
    const isApplied = refresh?.apply(modules);
    restorePageState(state);
    if (!isApplied) return false;
  }
  return Object.entries(styles).every(([id, css]) => {
    const style = document.querySelector(`style[${STYLE_MARK}="${id}"]`);
    if (style) style.textContent = css;
    return style !== null;
  });
}

function deliver(message: unknown, origin: string): void {
  changesBeforeLastMessage = changes;
  noteReceived(message as Message);
  dispatchFromParent(message, origin);
}

function handleCommand(message: ToAgent): unknown {
  switch (message.type) {
    case "message":
      return deliver(message.message, message.origin);
    case "evaluate":
      return document.head.append(
        ...message.scripts.map((textContent) => Object.assign(document.createElement("script"), { textContent })),
      );
    case "host-styles":
      return applyHostStyles(message.styles);
    case "load":
      return load(message.page, message.startState);
    case "patch":
      return send({ type: "patched", applied: applyPatch(message.patch) });
    case "await-drawing":
      return awaitDrawing();
    case "prepare-reload":
      return userTimersDone().then(() => send({ type: "prepared", startState: readStartState() }));
    case "capture":
      freezeFields();
      return send({ type: "captured", state: capturePageState() });
    case "restore":
      return restorePageState(message.state);
    case "discard-texts":
      return discardTexts();
    case "write-decision":
      return applyDecision(message);
  }
}

addEventListener("message", ({ data, ports: [offered] }) => {
  if (data !== PORT_OFFER || !offered || port) return;
  port = offered;
  port.onmessage = (event) => handleCommand(event.data);
  trackTimers();
  frameElement?.ownerDocument.defaultView?.__mcpAppBlockStorage?.(window);
  guardNetworkWrites(guard);
  replaceParent((message) => {
    noteSent(message as Message);
    send({ type: "message", message, trigger: currentTrigger() });
  });
  send({ type: "started" });
});
document.documentElement.toggleAttribute(AGENT_MARK, true);
