import type { Excerpt } from "../../../diagnostics/rules/outcome-rules.ts";
import { ancestry, selectorOf } from "../elements.ts";

const EXCERPT_LENGTH = 60;

/** An element's own text, or a field's value. */
export function textOf(element: Element): string {
  if (element.matches("script, style")) return "";
  if (
    element.matches("textarea, input:not([type=checkbox], [type=radio], [type=password], [type=range], [type=color])")
  )
    return (element as HTMLInputElement).value.trim();
  const parts = [...element.childNodes].map((node) => (node instanceof Text ? node.data : ""));
  return parts.join("").replace(/\s+/g, " ").trim();
}

/** Quotes an element's text, with the part at `index` in view. */
export function excerptOf(element: Element, index = 0): Excerpt {
  const start = Math.max(0, index - EXCERPT_LENGTH / 2);
  const named = ancestry(element).find(({ id, classList }) => id || classList.length > 0);
  return {
    shown: textOf(element).slice(start, start + EXCERPT_LENGTH),
    selector: selectorOf(element),
    name: named?.id || named?.classList[0],
  };
}

/** Whether the page itself says that this isn't there to be read. */
export function isDecoration(element: Element): boolean {
  return ancestry(element).some((part) => part.matches("[aria-hidden=true], [inert], [aria-disabled=true], :disabled"));
}

/** What is left of an element's box once the boxes that it scrolls or hides in have cut it. */
export function uncutBox(element: Element): DOMRect | undefined {
  let { left, top, right, bottom } = element.getBoundingClientRect();
  for (const part of ancestry(element).filter((each) => !each.matches("html, body"))) {
    const { overflow, position, clipPath, clip } = getComputedStyle(part);
    if (clipPath !== "none" || clip !== "auto") return undefined;
    if (overflow !== "visible") {
      const box = part.getBoundingClientRect();
      [left, top] = [Math.max(left, box.left), Math.max(top, box.top)];
      [right, bottom] = [Math.min(right, box.right), Math.min(bottom, box.bottom)];
    }
    if (position === "fixed") break;
  }
  return right - left > 1 && bottom - top > 1 ? new DOMRect(left, top, right - left, bottom - top) : undefined;
}
