import type { PageReport, Reporter } from "../../diagnostics/rules/page-rules.ts";
import { watchOutcome } from "./outcome/watch-outcome.ts";
import { requestStacks } from "./spy.ts";
import { watchConsole } from "./watch-console.ts";
import { position, watchErrors } from "./watch-errors.ts";
import { watchLayout } from "./watch-layout.ts";
import { watchNavigation } from "./watch-navigation.ts";
import { watchPlatform } from "./watch-platform.ts";
import { watchSandbox } from "./watch-sandbox.ts";

declare global {
  interface Window {
    /** Set by our own host in a widget's frame. The dev shell passes its nested widget's reports to it. */
    __mcpAppReport?: Reporter;
  }
}

/** zod tests for eval with `new Function("")`, and copes with a refusal. */
const EMPTY_FUNCTION = /^\(?(function )?anonymous\(\s*\) \{\s*\}\)?$/;
/** A map asks for its tiles by the dozen. */
const DEDUPE_MS = 5000;
/** After these, it is no news that the page didn't draw. */
const FAILURES = ["uncaught-error", "logged-error", "csp-violation", "relative-url"];

/** A failed load doesn't bubble, and throws nothing. */
function watchLoads(report: Reporter): void {
  function check({ target }: Event): void {
    const url = target instanceof Element && (target.getAttribute("src") ?? target.getAttribute("href"));
    if (!url || URL.canParse(url) || !URL.canParse(url, document.baseURI)) return;
    if (new URL(url, document.baseURI).origin === origin) report({ kind: "relative-url", url });
  }
  addEventListener("error", check, { capture: true });
}

function watchPolicy(report: Reporter): void {
  addEventListener("securitypolicyviolation", (event) => {
    if (event.blockedURI === "eval" && EMPTY_FUNCTION.test(event.sample)) return;
    const stack =
      requestStacks.get(event.blockedURI) ?? position(event.sourceFile, event.lineNumber, event.columnNumber);
    report({
      kind: "csp-violation",
      directive: event.effectiveDirective,
      blocked: event.blockedURI.slice(0, 500),
      stack,
    });
  });
}

/** Blocked loads that have the same fix get the same key. */
function dedupeKey(report: PageReport): string | undefined {
  if (report.kind === "csp-violation") return `${report.directive} ${report.blocked.split("/", 3)}`;
  if (report.kind === "relative-url") return report.url.replace(/\d+/g, "");
  return report.kind === "refused-sprite" ? report.url : undefined;
}

function deduplicate(send: Reporter): Reporter {
  const recent = new Set<string>();
  return (report) => {
    const key = dedupeKey(report);
    if (key !== undefined) {
      if (recent.has(key)) return;
      recent.add(key);
      setTimeout(() => recent.delete(key), DEDUPE_MS);
    }
    send(report);
  };
}

/** Call before the widget's own scripts, and after any `document.open()`, which drops the window's listeners. */
export function watchPage(send: Reporter): void {
  let hasFailed = false;
  const report = deduplicate((each) => {
    hasFailed ||= FAILURES.includes(each.kind);
    send(each);
  });
  watchOutcome(report, () => hasFailed);
  for (const watch of [
    watchConsole,
    watchErrors,
    watchLoads,
    watchPolicy,
    watchPlatform,
    watchNavigation,
    watchLayout,
    watchSandbox,
  ])
    watch(report);
}
