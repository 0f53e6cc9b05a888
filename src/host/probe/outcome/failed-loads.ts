// Finds loads that the CSP allowed, that failed, and that the page has not made up for.
import type { PageReport } from "../../../diagnostics/rules/page-rules.ts";
import { webUrl } from "../../../protocol/csp.ts";
import { LOAD_FAILED_EVENT, type LoadFailure } from "../../browser/sandbox/sandbox-messages.ts";

const MAX_FAILURES = 100;

function urlOf(element: Element): string {
  const { currentSrc, src, href } = element as HTMLImageElement & HTMLLinkElement;
  return currentSrc || src || href;
}

function isMissed(url: string, element: Element | undefined): boolean {
  if (!element) {
    // A picture outside the page is a test of whether it loads.
    const [load] = performance.getEntriesByName(url) as PerformanceResourceTiming[];
    return !/^(img|video|audio)$/.test(load?.initiatorType ?? "");
  }
  if (!element.isConnected || urlOf(element) !== url) return false;
  return (
    element.matches("script, link[rel=stylesheet], audio") || element.checkVisibility({ visibilityProperty: true })
  );
}

export function watchFailedLoads(): () => Generator<PageReport> {
  const failures = new Map<string, { element?: Element; reason?: string }>();
  const blocked = new Set<string | undefined>();
  function note(url: string, facts: { element: Element } | { reason: string }): void {
    const from = webUrl(url)?.origin;
    // A URL of the frame's own origin is a relative one, which has its own rule.
    if (from && from !== origin && failures.size < MAX_FAILURES) failures.set(url, { ...facts, ...failures.get(url) });
  }
  addEventListener("error", ({ target }) => target instanceof HTMLElement && note(urlOf(target), { element: target }), {
    capture: true,
  });
  addEventListener(LOAD_FAILED_EVENT, (event) => {
    const { url, reason } = (event as CustomEvent<LoadFailure>).detail;
    note(url, { reason });
  });
  addEventListener("securitypolicyviolation", ({ blockedURI }) => blocked.add(webUrl(blockedURI)?.origin));

  return function* () {
    for (const [url, { element, reason }] of failures) {
      if (!blocked.has(webUrl(url)?.origin) && isMissed(url, element)) yield { kind: "failed-load", url, reason };
    }
  };
}
