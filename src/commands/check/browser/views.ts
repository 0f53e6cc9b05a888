import type { Browser, BrowserContext } from "playwright-core";
import type { Finding } from "../../../diagnostics/finding.ts";
import { resourceUriOf } from "../../../diagnostics/rules/tool-rules.ts";
import { createHeadlessHost } from "../../../host/headless/headless.ts";
import type { AppSession } from "../../../session/app-session.ts";
import { messageOf } from "../../../support/user-error.ts";
import type { Play } from "../calls.ts";
import type { Collector } from "../report.ts";
import type { Surface } from "../wire/surface.ts";
import type { Look } from "./directory.ts";
import { GuardedConnection } from "./guarded-connection.ts";
import { lookAt, type Viewing } from "./look-at.ts";

const LOOKS = {
  light: { theme: "light", device: "desktop" },
  dark: { theme: "dark", device: "desktop" },
  phone: { theme: "light", device: "phone" },
} satisfies Record<string, Look>;

/** One look is enough to see these, and each takes seconds. */
const FATAL = ["no-handshake", "unresponsive-widget", "sandbox-unreachable", "unreadable-resource", "resize-loop"];
/** What a correct widget may do when the check's own circumstances keep something from it. */
const CONSEQUENCES = ["uncaught-error", "logged-error", "no-handshake", "blank-widget", "zero-height"];
const NETWORK_FAILURE = /ERR_(NAME_|INTERNET_|CONNECTION_|ADDRESS_|NETWORK_|PROXY_|TUNNEL_|TIMED_OUT|CERT_)/;

type Showing = Pick<Viewing, "play" | "widget">;

/** Each play that has a result and a widget, then each widget that none of them shows, without data. */
function planShowings(plays: Play[], { tools, widgets }: Surface, found: Collector): Showing[] {
  const showings: Showing[] = [];
  const idle = tools.map((tool): Play => ({ label: `${tool.name} without data`, tool, arguments: {} }));
  for (const play of [...plays.filter(({ result }) => result), ...idle]) {
    const widget = widgets.get(resourceUriOf(play.tool) ?? "");
    if (widget && (play.result || !showings.some((showing) => showing.widget === widget)))
      showings.push({ play, widget });
  }
  for (const widget of widgets.values()) {
    const first = showings.find((showing) => showing.widget === widget);
    const reason = first
      ? "Loaded, but never seen with a result. Save a scenario for it."
      : "Not shown: no tool uses it.";
    if (!first?.play.result) found.skip({ kind: "resource", name: widget.uri }, reason);
  }
  return showings;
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

/** What is left of a finding from a run that lacked a tool or an origin. Catching and logging that failure is right. */
function excused(finding: Finding, lacks: string[]): Finding[] {
  if (lacks.length === 0 || !CONSEQUENCES.includes(finding.rule)) return [finding];
  if (finding.rule === "logged-error") return [];
  return [{ ...finding, severity: "warning", cause: `${finding.cause} (It ran without ${lacks.join(" and ")}.)` }];
}

/** Shows each widget in our host: in light, in dark and on a phone. */
export async function checkViews(
  session: AppSession,
  surface: Surface,
  plays: Play[],
  options: Pick<Viewing, "profile" | "directory" | "timeout">,
  found: Collector,
): Promise<void> {
  const showings = planShowings(plays, surface, found);
  if (showings.length === 0) return;
  const browser = await session.browser().catch((error) => {
    const cause = "No widget was run, as no browser started. Pass --no-browser to check without one.";
    const fix = messageOf(error).split("\n")[0] ?? "";
    found.add([{ rule: "no-browser", severity: "error", subject: surface.app, cause, fix }]);
  });
  if (!browser) return;
  const connection = new GuardedConnection(session.connection.target, surface.tools);
  const host = await createHeadlessHost(connection, browser, session.served?.findFrames);
  const { unreachable, stop } = watchNetwork(browser);

  async function show(showing: Showing, name: keyof typeof LOOKS): Promise<boolean> {
    const findings = await lookAt(host, {
      ...showing,
      ...options,
      look: LOOKS[name],
      assertServing: () => session.tools(),
    });
    const subject = { kind: "resource", name: showing.widget.uri } as const;
    for (const tool of connection.withheld)
      found.skip(subject, `Its call of ${tool} was refused: that is not marked read-only.`);
    for (const origin of unreachable)
      found.skip(subject, `It ran without ${origin}, which can't be reached from here.`);
    const lacks = [...connection.withheld, ...unreachable];
    found.add(
      findings.flatMap((finding) => excused(finding, lacks)),
      `${showing.play.label}, ${name}`,
    );
    found.checked.views++;
    return !findings.some(({ rule }) => FATAL.includes(rule));
  }

  try {
    for (const showing of showings) {
      connection.withheld.clear();
      unreachable.clear();
      if ((await show(showing, "light")) && showing.play.result)
        await Promise.all([show(showing, "dark"), show(showing, "phone")]);
    }
  } finally {
    stop();
    await host.close();
    await connection.close();
  }
}
