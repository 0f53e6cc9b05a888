import { readFileSync } from "node:fs";
import { lookup } from "mrmime";
import { type Compilation, isLocal } from "../compilation.ts";
import { attribute, type Element } from "../html/page.ts";

const URL_ATTRIBUTES: Record<string, string[]> = {
  img: ["src"],
  source: ["src"],
  video: ["src", "poster"],
  audio: ["src"],
  track: ["src"],
  input: ["src"],
  image: ["href", "xlink:href"],
  feImage: ["href", "xlink:href"],
};

const FRAME_ADVICE =
  "A widget is one document. Put that content in it, or use an https:// URL that the widget's csp allows.";
const NEVER_INLINED: Record<string, { name: string; fix: string }> = {
  iframe: { name: "src", fix: FRAME_ADVICE },
  embed: { name: "src", fix: FRAME_ADVICE },
  object: { name: "data", fix: FRAME_ADVICE },
  use: {
    name: "href",
    fix: 'Browsers refuse a data: URL in <use>. Copy the symbol into this file, and refer to it as "#id".',
  },
};

function assetUrl(compilation: Compilation, element: Element, url: string): string {
  const file = isLocal(url) ? compilation.localFile(element, url, { mayBeServed: true }) : undefined;
  if (!file) return url;
  const fragment = /#.*/.exec(url)?.[0] ?? "";
  const served = compilation.served.urlOf(file);
  if (served) return served + fragment;
  const type = /\.ico$/i.test(file) ? "image/x-icon" : lookup(file);
  if (type) return `data:${type};base64,${readFileSync(file, "base64")}${fragment}`;
  compilation.page.addError(
    element,
    `Cannot inline "${url}": its type is unknown.`,
    "Give the file the extension of its format, such as .png.",
  );
  return url;
}

function inlineLink(compilation: Compilation, link: Element): void {
  const href = attribute(link, "href") ?? "";
  const rel = attribute(link, "rel")?.toLowerCase() ?? "";
  if (!isLocal(href)) return;
  if (rel.includes("icon")) compilation.page.setAttribute(link, "href", assetUrl(compilation, link, href));
  else if (/preload|prefetch|manifest/.test(rel)) compilation.page.replace(link, "");
}

/** Turns local images and media into data URLs, or into the URLs that they are served under. */
export function inlineAssets(compilation: Compilation): void {
  const { page } = compilation;
  for (const element of page.elements) {
    const inline = (url: string): string => assetUrl(compilation, element, url);
    for (const { name: localName, prefix, value } of element.attrs) {
      const name = prefix ? `${prefix}:${localName}` : localName;
      let inlined = value;
      if (URL_ATTRIBUTES[element.tagName]?.includes?.(name)) inlined = inline(value);
      else if (name === "srcset")
        inlined = value.replace(/([^\s,]\S*[^\s,]|[^\s,])(\s[^,]*|,|$)/g, (_, url, rest) => inline(url) + rest);
      else if (name === "style") {
        inlined = value.replace(/url\(\s*(["']?)(.*?)\1\s*\)/gi, (whole, _, url) =>
          isLocal(url) ? `url(${inline(url)})` : whole,
        );
      }
      if (inlined !== value) page.setAttribute(element, name, inlined);
    }
    if (element.tagName === "link") inlineLink(compilation, element);
    const refusal = NEVER_INLINED[element.tagName];
    const target = refusal && attribute(element, refusal.name);
    if (refusal && target && isLocal(target))
      page.addError(element, `Cannot inline "${target}" into <${element.tagName}>.`, refusal.fix);
  }
}
