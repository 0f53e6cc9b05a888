// Measures a widget's page from inside its frame.
import { elementsIn, isVisible, selectorOf } from "../../../host/probe/elements.ts";
import { CONTROLS, TAPPABLE } from "./tappable.ts";

export interface Box {
  selector: string;
  width: number;
  height: number;
}

export interface Measures {
  /** How far the page reaches past its frame's side, in pixels. */
  overflow: number;
  /** The elements that scroll vertically. */
  scrollers: string[];
  /** What can be tapped, each with its label if that is larger. */
  targets: Box[];
  /** The space above the first text or control, and below the last. */
  margins?: { top: number; bottom: number };
  /** What html or body paints behind everything. */
  background?: string;
  colorScheme: string;
  hasHostVariables: boolean;
}

const hasText = (node: Node | null): boolean =>
  [...(node?.childNodes ?? [])].some((child) => child instanceof Text && child.data.trim());

function targetOf(element: Element): Box | undefined {
  // WCAG exempts a link inside a sentence.
  if (getComputedStyle(element).display === "inline" && element.localName === "a" && hasText(element.parentNode))
    return undefined;
  const labels = element instanceof HTMLInputElement ? [...(element.labels ?? [])] : [];
  const boxes = [element, ...labels].filter(isVisible).map((part) => part.getBoundingClientRect());
  const [box] = boxes.sort((a, b) => Math.min(b.width, b.height) - Math.min(a.width, a.height));
  return box && { selector: selectorOf(element), width: Math.round(box.width), height: Math.round(box.height) };
}

function scrollsVertically(element: Element): boolean {
  const isOwnScroller =
    !element.matches("html, textarea, select") && /auto|scroll/.test(getComputedStyle(element).overflowY);
  return isOwnScroller && element.scrollHeight > element.clientHeight + 1;
}

function marginsOf(seen: Element[]): Measures["margins"] {
  const boxes = seen.flatMap((element) => {
    if (element.matches(CONTROLS)) return element.getBoundingClientRect();
    if (!hasText(element)) return [];
    const range = document.createRange();
    range.selectNodeContents(element);
    return range.getBoundingClientRect();
  });
  const inFrame = boxes.filter(({ top, bottom }) => top >= 0 && bottom <= innerHeight);
  if (inFrame.length === 0) return undefined;
  return {
    top: Math.round(inFrame.reduce((least, { top }) => Math.min(least, top), innerHeight)),
    bottom: Math.round(innerHeight - inFrame.reduce((most, { bottom }) => Math.max(most, bottom), 0)),
  };
}

function backgroundOf(element: Element): string | undefined {
  const { backgroundColor, backgroundImage } = getComputedStyle(element);
  if (backgroundImage !== "none") return "an image";
  return /^rgba\(.*, 0\)$|\/ 0\)$/.test(backgroundColor) ? undefined : backgroundColor;
}

function measure(): Measures {
  const root = document.documentElement;
  const elements = elementsIn(document);
  const seen = elements.filter(isVisible);
  const { colorScheme } = getComputedStyle(root);
  const metaScheme = document.querySelector<HTMLMetaElement>("meta[name=color-scheme]")?.content;
  const isClipped = [root, document.body].some((element) => /hidden|clip/.test(getComputedStyle(element).overflowX));
  return {
    overflow: isClipped ? 0 : root.scrollWidth - root.clientWidth,
    scrollers: seen.filter(scrollsVertically).map(selectorOf),
    targets: elements.filter((element) => element.matches(TAPPABLE)).flatMap((element) => targetOf(element) ?? []),
    margins: marginsOf(seen),
    background: backgroundOf(root) ?? backgroundOf(document.body),
    colorScheme: colorScheme === "normal" ? (metaScheme ?? colorScheme) : colorScheme,
    hasHostVariables: seen.some((element) => getComputedStyle(element).getPropertyValue("--color-text-primary") !== ""),
  };
}

const tools = { measure };

declare global {
  interface Window {
    mcpAppCheck: typeof tools;
  }
}

window.mcpAppCheck = tools;
