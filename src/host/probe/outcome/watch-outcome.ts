// Looks at the page as a person would, after each change, and reports what is wrong and stays wrong.
import type { McpUiHostContext } from "@modelcontextprotocol/ext-apps";
import { IGNORED_RESULT_MS } from "../../../diagnostics/rules/outcome-rules.ts";
import type { PageReport, Reporter } from "../../../diagnostics/rules/page-rules.ts";
import { deadline } from "../../../protocol/deadline.ts";
import { LOAD_FAILED_EVENT } from "../../browser/sandbox/sandbox-messages.ts";
import { elementsIn, isDevShell, isVisible } from "../elements.ts";
import { isCollapsed } from "../watch-layout.ts";
import { watchValues } from "./broken-values.ts";
import { clippedText } from "./clipping.ts";
import { unreadableText } from "./contrast.ts";
import { watchFailedLoads } from "./failed-loads.ts";
import { watchResult } from "./ignored-result.ts";
import { textOf } from "./page-text.ts";

/** A page may look wrong for a moment: in a transition, or until its frame has grown. */
const GRACE_MS = deadline("outcome", 1000);
const MIN_PAUSE_MS = 50;
/** A page that never stops changing spends at most a tenth of its time on this. */
const PAUSE_PER_MS = 10;
const MAX_TEXTS = 2000;
/** What can change the page's look without changing its document. */
const EVENTS = ["click", "input", "toggle", "transitionend", "animationend", "load", "error"];

/** Reports with the same key are one mistake. */
function keyOf(report: PageReport): string {
  if (report.kind === "failed-load") return new URL(report.url).origin;
  if (report.kind === "unreadable-text") return report.theme;
  return report.kind === "broken-value" ? report.word : report.kind;
}

/** `hasFailed` says whether the page has had an error, which explains well enough why it didn't draw. */
export function watchOutcome(report: Reporter, hasFailed: () => boolean): void {
  const brokenValues = watchValues();
  const isUnchanged = watchResult();
  const failedLoads = watchFailedLoads();
  const context: McpUiHostContext = {};
  const reported = new Set<string>();
  /** When each mistake was first seen. */
  let suspects = new Map<string, number>();
  let hasResult = false;
  let isJudging = false;
  let isDue = false;
  let pause = MIN_PAUSE_MS;

  function* mistakes(): Generator<PageReport> {
    const loads = [...failedLoads()];
    yield* loads;
    if (!hasResult || !document.body) return;
    const all = elementsIn(document);
    const texts = all.filter(textOf).slice(0, MAX_TEXTS).filter(isVisible);
    yield* brokenValues(texts);
    yield* unreadableText(texts, all, context.theme ?? "light");
    if (texts.length === 0 || isCollapsed()) return;
    if (isUnchanged() && !hasFailed() && loads.length === 0) yield { kind: "ignored-result" };
    // Only an inline frame is meant to fit its content, and the preview has none.
    if (window === top || (context.displayMode ?? "inline") !== "inline") return;
    yield* clippedText(texts, Reflect.get(context.containerDimensions ?? {}, "maxHeight"));
  }

  function setJudging(value: boolean): void {
    if (value !== isJudging) report({ kind: "judging", isJudging: value });
    isJudging = value;
  }

  function judge(): void {
    const now = performance.now();
    const earlier = suspects;
    suspects = new Map();
    for (const mistake of mistakes()) {
      const key = keyOf(mistake);
      const since = earlier.get(key) ?? now;
      if (reported.has(key)) continue;
      if (now - since < (mistake.kind === "ignored-result" ? IGNORED_RESULT_MS : GRACE_MS)) suspects.set(key, since);
      else {
        reported.add(key);
        report(mistake);
      }
    }
    if (reported.has("ignored-result") && !isUnchanged()) {
      reported.delete("ignored-result");
      report({ kind: "drew-late" });
    }
    pause = Math.max(MIN_PAUSE_MS, (performance.now() - now) * PAUSE_PER_MS);
    const isLoading = [...document.images].some(({ complete, loading }) => !complete && loading !== "lazy");
    setJudging(suspects.size > 0 || (isJudging && isLoading));
    if (suspects.size > 0) schedule();
  }

  /** Waits in animation frames: a frame that is out of sight gets none, and can't size itself either. */
  function schedule(): void {
    if (isDue || isDevShell()) return;
    isDue = true;
    const since = performance.now();
    requestAnimationFrame(function wait() {
      // While the host waits for the verdict, a long pause would only slow a test down.
      const length = isJudging && suspects.size === 0 ? MIN_PAUSE_MS : Math.min(pause, GRACE_MS);
      if (performance.now() - since < length) return void requestAnimationFrame(wait);
      isDue = false;
      if (!isDevShell()) judge();
    });
  }

  addEventListener("message", ({ data }) => {
    if (data?.jsonrpc !== "2.0" || isDevShell()) return;
    const isChange = data.method === "ui/notifications/host-context-changed";
    Object.assign(context, isChange ? data.params : data.result?.hostContext);
    if (data.method === "ui/notifications/tool-result") {
      hasResult = true;
      setJudging(true);
    }
    schedule();
  });
  for (const type of ["resize", LOAD_FAILED_EVENT]) addEventListener(type, schedule);
  for (const type of EVENTS) document.addEventListener(type, schedule, { capture: true });
  new MutationObserver(schedule).observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
    attributes: true,
  });
}
