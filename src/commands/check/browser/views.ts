import type { Browser, BrowserContext } from "playwright-core";
import type { Finding } from "../../../diagnostics/finding.ts";
import { resourceUriOf } from "../../../diagnostics/metadata/tool.ts";
import { isReadOnly } from "../../../host/call/tools.ts";
import type { AppSession } from "../../../session/app-session.ts";
import { messageOf } from "../../../support/user-error.ts";
import { GuardedConnection } from "../../guarded-connection.ts";
import type { PlannedCall } from "../calls.ts";
import type { Surface } from "../protocol/surface.ts";
import type { Collector } from "../report.ts";
import { checkView, type ViewCheck } from "./check-view.ts";
import type { Appearance } from "./directory.ts";

const APPEARANCES = {
  light: { theme: "light", device: "desktop" },
  dark: { theme: "dark", device: "desktop" },
  phone: { theme: "light", device: "phone" },
} satisfies Record<string, Appearance>;

/** These show in any theme and on any device, and each takes seconds, so the other views are skipped. */
const FATAL = ["no-handshake", "unresponsive-widget", "sandbox-unreachable", "unreadable-resource", "resize-loop"];
/** What a correct widget may show when the check refuses it a tool, or can't reach an origin. */
const CONSEQUENCES = ["uncaught-error", "logged-error", "no-handshake", "blank-widget", "zero-height"];
/** Chromium's codes. */
const NETWORK_FAILURE = /ERR_(NAME_|INTERNET_|CONNECTION_|ADDRESS_|NETWORK_|PROXY_|TUNNEL_|TIMED_OUT|CERT_)/;

type PlannedView = Pick<ViewCheck, "call" | "widget">;

/** Each call that has a result and a widget, then each widget that none of them shows, without data. */
function planViews(calls: PlannedCall[], { tools, widgets }: Surface, found: Collector): PlannedView[] {
  const views: PlannedView[] = [];
  const idle = tools.map((tool): PlannedCall => ({ label: `${tool.name} without data`, tool, arguments: {} }));
  for (const call of [...calls.filter(({ result }) => result), ...idle]) {
    const widget = widgets.get(resourceUriOf(call.tool) ?? "");
    if (widget && (call.result || !views.some((view) => view.widget === widget))) views.push({ call, widget });
  }
  for (const widget of widgets.values()) {
    const first = views.find((view) => view.widget === widget);
    const reason = first
      ? "Loaded, but never seen with a result. Save a scenario for it."
      : "Not shown: no tool uses it.";
    if (!first?.call.result) found.skip({ kind: "resource", name: widget.uri }, reason);
  }
  return views;
}

/** Notes the origins that pages can't reach from this machine, until `stop`. */
function watchNetwork(browser: Browser): { unreachable: Set<string>; stop(): void } {
  const unreachable = new Set<string>();
  const watch = (context: BrowserContext): void => {
    context.on("requestfailed", (request) => {
      if (NETWORK_FAILURE.test(request.failure()?.errorText ?? "")) unreachable.add(new URL(request.url()).origin);
    });
  };
  browser.on("context", watch);
  return { unreachable, stop: () => void browser.off("context", watch) };
}

/** Downgrades a finding from a run that lacked a tool or an origin. A widget is right to log such a failure. */
function downgraded(finding: Finding, lacks: string[]): Finding[] {
  if (lacks.length === 0 || !CONSEQUENCES.includes(finding.rule)) return [finding];
  if (finding.rule === "logged-error") return [];
  return [{ ...finding, severity: "warning", cause: `${finding.cause} (It ran without ${lacks.join(" and ")}.)` }];
}

/** Shows each widget in our host: in light, in dark and on a phone. */
export async function checkViews(
  session: AppSession,
  surface: Surface,
  calls: PlannedCall[],
  options: Pick<ViewCheck, "profile" | "directory" | "timeout">,
  found: Collector,
): Promise<void> {
  const views = planViews(calls, surface, found);
  if (views.length === 0) return;
  const browser = await session.browser().catch((error) => {
    const cause = "No widget was run, as no browser started. Pass --no-browser to check without one.";
    const fix = messageOf(error).split("\n")[0] ?? "";
    found.add([{ rule: "no-browser", severity: "error", subject: surface.app, cause, fix }]);
  });
  if (!browser) return;
  const connection = new GuardedConnection(session.connection.target, surface.tools.filter(isReadOnly));
  const host = await session.createHost(connection);
  const { unreachable, stop } = watchNetwork(browser);

  async function show(view: PlannedView, name: keyof typeof APPEARANCES): Promise<boolean> {
    const findings = await checkView(host, {
      ...view,
      ...options,
      appearance: APPEARANCES[name],
      assertServing: () => session.tools(),
    });
    const subject = { kind: "resource", name: view.widget.uri } as const;
    for (const tool of connection.refused)
      found.skip(subject, `Its call of ${tool} was refused: that is not marked read-only.`);
    for (const origin of unreachable)
      found.skip(subject, `It ran without ${origin}, which can't be reached from here.`);
    const lacks = [...connection.refused, ...unreachable];
    found.add(
      findings.flatMap((finding) => downgraded(finding, lacks)),
      `${view.call.label}, ${name}`,
    );
    found.checked.views++;
    return !findings.some(({ rule }) => FATAL.includes(rule));
  }

  try {
    for (const view of views) {
      connection.refused.clear();
      unreachable.clear();
      if ((await show(view, "light")) && view.call.result) await Promise.all([show(view, "dark"), show(view, "phone")]);
    }
  } finally {
    stop();
    await host.close();
    await connection.close();
  }
}
