// Finds text that is all but invisible. Where styles alone can't tell what lies behind a text, it passes.
import type { PageReport } from "../../../diagnostics/rules/page-rules.ts";
import { ancestry, isVisible } from "../elements.ts";
import { excerptOf, isDecoration, textOf, uncutBox } from "./page-text.ts";

type Color = [red: number, green: number, blue: number, alpha: number];

/** WCAG asks for 4.5. This is where text stops being faint and starts being lost. */
const MIN_CONTRAST = 1.5;
const BACKDROPS = { light: "#ffffff", dark: "#1b1c1f" };
const MAX_SUSPECTS = 20;

const parsed = new Map<string, Color>();
let canvas: OffscreenCanvasRenderingContext2D | null | undefined;

/** A canvas reads every notation, such as oklch(). What is no colour, such as a gradient, is transparent. */
function parse(css: string): Color {
  const known = parsed.get(css);
  if (known) return known;
  canvas ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!canvas) return [0, 0, 0, 0];
  canvas.clearRect(0, 0, 1, 1);
  canvas.fillStyle = "transparent";
  canvas.fillStyle = css;
  canvas.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0, alpha = 0] = canvas.getImageData(0, 0, 1, 1).data;
  const color: Color = [red, green, blue, alpha / 255];
  parsed.set(css, color);
  return color;
}

function over(below: Color, above: Color): Color {
  const mix = (index: 0 | 1 | 2): number => Math.round(above[index] * above[3] + below[index] * (1 - above[3]));
  return [mix(0), mix(1), mix(2), 1];
}

function luminance([red, green, blue]: Color): number {
  const linear = (value: number): number => (value <= 10 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue);
}

function contrast(a: Color, b: Color): number {
  const ratio = (luminance(a) + 0.05) / (luminance(b) + 0.05);
  return Math.max(ratio, 1 / ratio);
}

const hex = (color: Color): string =>
  `#${color
    .slice(0, 3)
    .map((value) => value.toString(16).padStart(2, "0"))
    .join("")}`;

/** The page's own colour scheme. If the host's differs, the browser paints this one's background behind the page. */
function pageScheme(): keyof typeof BACKDROPS {
  const styled = getComputedStyle(document.documentElement).colorScheme;
  const meta = document.querySelector<HTMLMetaElement>("meta[name=color-scheme]")?.content ?? "";
  const schemes = styled === "normal" ? meta : styled;
  const prefersDark = !schemes.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches;
  return schemes.includes("dark") && prefersDark ? "dark" : "light";
}

function hasBackground(element: Element, pseudo?: string): boolean {
  const { content, backgroundColor, backgroundImage } = getComputedStyle(element, pseudo);
  return (!pseudo || content !== "none") && (backgroundImage !== "none" || parse(backgroundColor)[3] > 0);
}

const hasPseudoBackground = (element: Element): boolean =>
  ["::before", "::after"].some((pseudo) => hasBackground(element, pseudo));

function hasEffect(element: Element): boolean {
  const { filter, backdropFilter = "none", mixBlendMode, boxShadow } = getComputedStyle(element);
  return filter !== "none" || backdropFilter !== "none" || mixBlendMode !== "normal" || boxShadow.includes("inset");
}

/** Whether more than the plain backgrounds of `layers` decides how the text looks. */
function isUncertain(element: Element, layers: Element[], all: Element[]): boolean {
  const box = uncutBox(element);
  const { textShadow, webkitTextStrokeWidth, stroke } = getComputedStyle(element);
  if (!box || textShadow !== "none" || webkitTextStrokeWidth !== "0px" || stroke !== "none") return true;
  if (layers.some((layer) => getComputedStyle(layer).backgroundImage !== "none" || hasPseudoBackground(layer)))
    return true;
  const family = ancestry(element);
  if (family.some(hasEffect)) return true;
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  return all.some((other) => {
    const { left, top, right, bottom } = other.getBoundingClientRect();
    if (x < left || x > right || y < top || y > bottom || family.includes(other) || !isVisible(other)) return false;
    const isShape = other instanceof SVGGeometryElement && getComputedStyle(other).fill !== "none";
    const isPicture = other.matches("img, canvas, video, iframe, image, use");
    return isShape || isPicture || hasBackground(other) || hasPseudoBackground(other);
  });
}

/** In another host than ours, it is unknown what shows through a page that ignores the theme. */
function backdropFor(theme: string): Color | undefined {
  const isOwnHost = window.__mcpAppReport ?? frameElement?.ownerDocument.defaultView?.__mcpAppReport;
  const scheme = pageScheme();
  return scheme === theme || isOwnHost ? parse(BACKDROPS[scheme]) : undefined;
}

export function* unreadableText(texts: Element[], all: Element[], theme: string): Generator<PageReport> {
  const backdrop = backdropFor(theme);
  const backgrounds = new Map<Element, Color>();
  function backgroundOf(element: Element): Color {
    if (!backgrounds.has(element)) backgrounds.set(element, parse(getComputedStyle(element).backgroundColor));
    return backgrounds.get(element) as Color;
  }
  let suspects = 0;
  for (const element of texts) {
    const { fill, webkitTextFillColor, display } = getComputedStyle(element);
    const ink = parse(element instanceof SVGElement ? fill : webkitTextFillColor);
    const family = ancestry(element);
    const opaque = family.findIndex((part) => backgroundOf(part)[3] === 1);
    const layers = opaque < 0 ? family : family.slice(0, opaque + 1);
    const base = opaque < 0 ? backdrop : ink;
    // Transparent text is meant to be so, as in a PDF's text layer.
    if (!base || ink[3] === 0) continue;
    const behind = layers.map(backgroundOf).reduceRight(over, base);
    const color = over(behind, ink);
    if (contrast(color, behind) >= MIN_CONTRAST || !/[\p{L}\p{N}]/u.test(textOf(element))) continue;
    const isSpoiler = opaque === 0 && display === "inline" && hex(color) === hex(behind);
    if (isSpoiler || isDecoration(element)) continue;
    if (++suspects > MAX_SUSPECTS) return;
    if (isUncertain(element, layers, all)) continue;
    return yield { kind: "unreadable-text", theme, color: hex(color), background: hex(behind), ...excerptOf(element) };
  }
}
