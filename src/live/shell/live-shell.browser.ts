// The document that dev serves under a widget's URI. It runs the real widget in a nested frame and replaces it on
// each save, talking to dev through the host's bridge: the one channel that no CSP, cache or proxy closes.
import type { PageReport } from "../../probe/watch-page.ts";
import type { PollReply, ShellState } from "../protocol.ts";
import { BridgeChannel } from "./bridge-channel.ts";
import { HostSession } from "./host-session.ts";
import { type Notice, Overlay, showRefreshControl } from "./overlay.ts";
import { Poller } from "./poller.ts";
import { delay, type Message } from "./rpc.ts";
import { Stage } from "./stage.ts";
import "./shell.css";

/** How long the embedded version, which may be stale, is held back while dev is asked for the current one. */
const FIRST_CHECK_MS = 1500;
const FRAME_DEADLINE_MS = 8000;

const state: ShellState = JSON.parse(document.getElementById("state")?.textContent ?? "");
const session = new HostSession();
const overlay = new Overlay((height) =>
  session.link.send({ method: "ui/notifications/size-changed", params: { width: innerWidth, height } }),
);
const notices: { compile?: Notice; stall?: Notice } = {};
const earlyReports: PageReport[] = [];
let poller: Poller | undefined;
let firstCheck: Promise<void> | undefined;
let endFirstCheck = (): void => {};

function notify(kind: keyof typeof notices, notice: Notice | undefined): void {
  if (notices[kind]?.text === notice?.text) return;
  notices[kind] = notice;
  overlay.set(notices.compile ?? notices.stall);
}

function showCompileError(text: string | null): void {
  notify("compile", text ? { title: "This widget doesn't compile", text } : undefined);
}

function report(pageReport: PageReport): void {
  window.__mcpAppReport?.(pageReport);
  if (pageReport.kind === "reloaded") return;
  if (poller) poller.report(pageReport);
  else earlyReports.push(pageReport);
}

async function apply({ widget, error }: PollReply): Promise<void> {
  if (error !== undefined) showCompileError(error);
  const updated = widget && stage.update(widget);
  endFirstCheck();
  await updated;
}

/** Starts polling, once. Resolves when it is known which version should run. */
function goLive({ result }: Message): Promise<void> {
  if (!result) return Promise.resolve();
  firstCheck ??= new Promise<void>((resolve) => {
    endFirstCheck = resolve;
    const channel = new BridgeChannel(session.link, state.uri, result.hostCapabilities as Record<string, unknown>);
    const refresh = (): Promise<unknown> => {
      channel.reopen();
      return started.check();
    };
    const holding = () => ({ version: stage.version.version, libraries: stage.libraryHashes });
    const started: Poller = new Poller({
      channel,
      cursor: state.cursor,
      holding,
      apply,
      onRefusal: () => showRefreshControl(refresh),
    });
    poller = started;
    for (const early of earlyReports.splice(0)) started.report(early);
    void delay(FIRST_CHECK_MS).then(resolve);
    void started.check().then(() => {
      resolve();
      return started.keepPolling();
    });
  });
  return firstCheck;
}

/** Without a handshake there is no bridge, and the fix could never arrive. */
async function connectForWidget(): Promise<void> {
  await goLive(await session.connect());
  overlay.set(notices.compile ?? notices.stall);
}

const stage = new Stage(state.widget, {
  agent: state.agent,
  session,
  mayStart: goLive,
  onReport: report,
  onRecovery: () => notify("stall", undefined),
  onStall(error) {
    if (state.error && stage.version === state.widget) return;
    const fix = "Hosts keep a widget hidden until its script calls app.connect().";
    notify("stall", { title: "This widget never connected to the host", text: error ? `${error}\n\n${fix}` : fix });
    report({ kind: "no-handshake" });
    void connectForWidget();
  },
});

addEventListener("message", ({ source, data }) => {
  if (source === window.parent && data?.method === "ui/resource-teardown") poller?.stop();
});

/** Where nested frames don't run, the shell gives way to the widget itself. */
function becomeWidget(): void {
  document.open();
  for (const { code } of state.widget.libraries) document.write(`<!doctype html><script>${code}</script>`);
  document.write(state.widget.page);
  document.close();
}

const frameBlocked = new Promise((resolve) =>
  addEventListener(
    "securitypolicyviolation",
    (event) => /^(frame|child)-src/.test(event.effectiveDirective) && resolve(false),
  ),
);
void Promise.race([stage.started.then(() => true), frameBlocked, delay(FRAME_DEADLINE_MS)]).then((works) => {
  if (!works) return becomeWidget();
  if (!state.error) return;
  showCompileError(state.error);
  return connectForWidget();
});
