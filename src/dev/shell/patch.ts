import { BUNDLE_MARK, HOT_MARK, type HotManifest, STYLE_MARK } from "../../protocol/dev-marks.ts";
import type { Patch } from "./frame-messages.ts";

// Whole scripts are matched too, so that a string in one is never taken for a style.
const PARTS = new RegExp(`(<script[^>]*>)(.*?)</script>|(<style ${STYLE_MARK}="(\\w+)"[^>]*>)(.*?)</style>`, "gs");

interface PageParts {
  rest: string;
  styles: Record<string, string>;
  bundle?: string;
  hot?: HotManifest;
}

function splitPage(page: string): PageParts {
  const found: Omit<PageParts, "rest"> = { styles: {} };
  const rest = page.replace(PARTS, (whole, scriptTag = "", code, styleTag, id, css) => {
    if (styleTag) found.styles[id] = css;
    else if (scriptTag.includes(BUNDLE_MARK)) found.bundle = code;
    else if (scriptTag.includes(HOT_MARK)) found.hot = JSON.parse(code);
    else return whole;
    return styleTag ?? scriptTag;
  });
  return { ...found, rest };
}

function changedEntries<Value>(before: Record<string, Value>, after: Record<string, Value>): Record<string, Value> {
  return Object.fromEntries(
    Object.entries(after).filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(before[key])),
  );
}

/** How to turn a running page into a newer one in place, if only styles and React components differ. */
export function patchBetween(runningPage: string, newPage: string): Patch | undefined {
  const running = splitPage(runningPage);
  const next = splitPage(newPage);
  if (running.rest !== next.rest) return undefined;
  const styles = changedEntries(running.styles, next.styles);
  if (running.bundle === next.bundle) return { styles, modules: {} };
  if (!running.hot || running.hot.base !== next.hot?.base) return undefined;
  const modules = changedEntries(running.hot.modules, next.hot.modules);
  return Object.keys(modules).length > 0 ? { styles, modules } : undefined;
}
