// A page whose content is all positioned still has the height of its margins, so its size alone doesn't give it away.
import type { Reporter } from "../../diagnostics/rules/page-rules.ts";
import { ZERO_HEIGHT_TIMEOUT_MS } from "../../diagnostics/rules/view-rules.ts";
import { isDevShell } from "./elements.ts";
import { onHostMessage } from "./spy.ts";

/** Margins and padding alone seldom add up to more. */
const STRIP_PX = 100;

export const isPositioned = (element: Element): boolean => /absolute|fixed/.test(getComputedStyle(element).position);

function contentHeight(element: Element): number {
  const { paddingTop, paddingBottom } = getComputedStyle(element);
  return element.clientHeight - Number.parseFloat(paddingTop) - Number.parseFloat(paddingBottom);
}

/** Whether it, or anything in it, takes up room in the normal flow. */
function hasFlow(element: Element): boolean {
  const nodes = [...element.childNodes];
  if (nodes.some((node) => node instanceof Text && node.data.trim())) return true;
  const children = [...element.children].filter((child) => getComputedStyle(child).display !== "none");
  const inFlow = children.filter((child) => !isPositioned(child));
  return inFlow.length > 0 ? inFlow.some(hasFlow) : contentHeight(element) > 1;
}

function isCutOff(element: Element): boolean {
  const { bottom } = element.getBoundingClientRect();
  return bottom >= innerHeight || element.scrollHeight > element.clientHeight + 1;
}

export function isCollapsed(): boolean {
  const { body } = document;
  if (!body || innerHeight > STRIP_PX || isDevShell() || hasFlow(body)) return false;
  return [...body.querySelectorAll("*")].some((element) => isPositioned(element) && isCutOff(element));
}

/** Reports at once when the page collapses or recovers, and reports a problem if it stays collapsed. */
export function watchLayout(report: Reporter): void {
  let hasResult = false;
  let wasCollapsed = false;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function measure(): void {
    if (!hasResult || isCollapsed() === wasCollapsed) return;
    wasCollapsed = !wasCollapsed;
    report({ kind: "layout", isCollapsed: wasCollapsed });
    clearTimeout(timer);
    if (wasCollapsed)
      timer = setTimeout(() => isCollapsed() && report({ kind: "zero-height" }), ZERO_HEIGHT_TIMEOUT_MS);
  }

  onHostMessage((method) => {
    if (method !== "ui/notifications/tool-result") return;
    hasResult = true;
    setTimeout(measure);
  });
  addEventListener("resize", measure);
  new MutationObserver(() => setTimeout(measure)).observe(document, { subtree: true, childList: true });
}
