// Finds text that the frame's edge cuts off, though the frame has the height that the page's own layout asks for.
import type { Side } from "../../../diagnostics/rules/outcome-rules.ts";
import type { PageReport } from "../../../diagnostics/rules/page-rules.ts";
import { ancestry } from "../elements.ts";
import { isPositioned } from "../watch-layout.ts";
import { excerptOf, isDecoration, uncutBox } from "./page-text.ts";

/** The edge that a box's middle lies beyond. A page that is taller than its frame scrolls, which hides nothing. */
function sideOf({ x, y, width, height }: DOMRect, page: DOMRect): Side | undefined {
  if (y + height / 2 > Math.max(innerHeight, page.bottom)) return "bottom";
  if (y + height / 2 < Math.min(0, page.top)) return "top";
  if (x + width / 2 < Math.min(0, page.left)) return "left";
  return x + width / 2 > innerWidth ? "right" : undefined;
}

const touchesFrame = ({ left, top, right, bottom }: DOMRect): boolean =>
  right > 1 && bottom > 1 && left < innerWidth - 1 && top < innerHeight - 1;

/** A page may park a drawer or a skip link outside the frame, or choose to scroll. */
function isByMistake(element: Element, side: Side): boolean {
  const root = document.documentElement;
  const overflows = [root, document.body].map((part) => getComputedStyle(part).overflowY).join();
  if (side === "bottom" && /auto|scroll/.test(overflows)) return false;
  const layer = ancestry(element).find(isPositioned);
  if (layer && touchesFrame(layer.getBoundingClientRect())) return true;
  if (side !== "bottom" || /hidden|clip/.test(overflows)) return false;
  if (layer) return getComputedStyle(layer).position === "absolute";
  return String(root.computedStyleMap?.().get("height")) === "auto";
}

export function* clippedText(texts: Element[], maxHeight = Number.POSITIVE_INFINITY): Generator<PageReport> {
  const page = document.documentElement.getBoundingClientRect();
  for (const element of texts) {
    const box = sideOf(element.getBoundingClientRect(), page) && uncutBox(element);
    const side = box && sideOf(box, page);
    // At the host's limit, no widget could have made the frame any higher.
    if (!side || (side === "bottom" && innerHeight >= maxHeight - 1)) continue;
    if (isByMistake(element, side) && !isDecoration(element))
      return yield { kind: "clipped-content", side, ...excerptOf(element) };
  }
}
