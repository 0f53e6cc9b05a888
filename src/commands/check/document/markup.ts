import { parse, type DefaultTreeAdapterTypes as Tree } from "parse5";
import { attribute, descendants, type Element, isInTemplate, isScript } from "../../../compiler/html/page.ts";
import type { Reference } from "../../../diagnostics/rules/url-rules.ts";

const LOADS: Record<string, Record<string, Reference["directive"]>> = {
  img: { src: "img-src", srcset: "img-src" },
  image: { href: "img-src" },
  source: { src: "media-src", srcset: "img-src" },
  video: { src: "media-src", poster: "img-src" },
  audio: { src: "media-src" },
  track: { src: "media-src" },
  iframe: { src: "frame-src" },
  embed: { src: "object-src" },
  object: { data: "object-src" },
};

export function elementsOf(html: string): Element[] {
  return [...descendants(parse(html, { sourceCodeLocationInfo: true }))];
}

function loadsOf(element: Element): Record<string, Reference["directive"]> {
  if (isScript(element)) return attribute(element, "nomodule") === undefined ? { src: "script-src" } : {};
  if (element.tagName !== "link") return LOADS[element.tagName] ?? {};
  const rel = attribute(element, "rel") ?? "";
  if (/\bstylesheet\b/i.test(rel)) return { href: "style-src" };
  return /\bmodulepreload\b/i.test(rel) ? { href: "script-src" } : {};
}

export function* markupReferences(element: Element): Generator<Reference> {
  for (const [name, directive] of Object.entries(loadsOf(element))) {
    const value = attribute(element, name)?.trim() ?? "";
    // A framework fills such an attribute in later.
    if (/\{\{|\$\{/.test(value)) continue;
    const isChoice = name === "srcset" || element.tagName === "source";
    const urls =
      name === "srcset" ? [...value.matchAll(/([^\s,]\S*[^\s,])(?:\s[^,]*|,|$)/g)].map(([, url]) => url) : [value];
    const isCertain = !isChoice && !isInTemplate(element);
    for (const url of urls) if (url) yield { url, directive, referrer: `<${element.tagName} ${name}>`, isCertain };
  }
}

/** The elements whose height is the page's: html, body, and the body's only child. */
export function rootElements(elements: Element[]): Element[] {
  const isInBody = ({ parentNode }: Tree.Element): boolean => parentNode?.nodeName === "body";
  const drawn = elements.filter(
    (element) => isInBody(element) && !["script", "style", "template", "noscript", "link"].includes(element.tagName),
  );
  return [
    ...elements.filter(({ tagName }) => ["html", "body"].includes(tagName)),
    ...(drawn.length === 1 ? drawn : []),
  ];
}
