import type { Reporter } from "../../diagnostics/rules/page-rules.ts";
import { currentStack, spyOn } from "./spy.ts";

/** A hash router changes neither the path nor the query. */
function watchHistory(report: Reporter): void {
  for (const name of ["pushState", "replaceState"] as const) {
    spyOn(History.prototype, name, (_history, state, _title, url) => {
      const path = url ? URL.parse(String(url), location.href)?.pathname : undefined;
      // Vue Router keeps its route in the state, and once built says nothing when that matches none.
      const route = (state as { current?: unknown } | null)?.current;
      const isRoutedByPath = route === location.pathname + location.search && location.pathname !== "/";
      if (isRoutedByPath || (path && path !== location.pathname))
        report({ kind: "path-routing", stack: currentStack() });
    });
  }
}

/** The event also comes when the host's whole page closes, but then no script of the widget is running. */
function watchLeaving(report: Reporter): void {
  addEventListener("beforeunload", () => {
    const { stack } = new Error();
    const [_here, caller] = stack?.match(/:\d+:\d+/g) ?? [];
    if (caller) report({ kind: "leaves-page", how: "A script set location, or reloaded the page", stack });
  });
}

export function watchNavigation(report: Reporter): void {
  watchHistory(report);
  watchLeaving(report);
}
