import { type Declaration, type Node, parse, type Root } from "postcss";
import { attribute, type Element, textOf } from "../../../compiler/html/page.ts";
import type { Mistake } from "../../../diagnostics/finding.ts";
import type { Reference } from "../../../diagnostics/rules/url-rules.ts";
import { esbuild } from "../../../support/esbuild.ts";

/** A string is matched too, so that a "url(" inside one is passed over. */
const URL_OR_STRING =
  /url\(\s*(?:"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|((?:\\.|[^)\\])*))\s*\)|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/gi;
const VIEWPORT_HEIGHT = /^(calc\()?\s*100[dsl]?v[hb]\b/i;
const STYLE_ATTRIBUTE = "[style]";

/** The CSS of a `<style>` element or a style attribute. */
export async function stylesheetOf(element: Element): Promise<Root | undefined> {
  const inline = attribute(element, "style");
  const source = element.tagName === "style" ? textOf(element) : inline && `${STYLE_ATTRIBUTE}{${inline}}`;
  if (!source || !/url\(|@import|v[hb]\b/i.test(source)) return undefined;
  try {
    // esbuild closes what was left open, as a browser does, and undoes nesting.
    const options = { loader: "css", logLevel: "silent", supported: { nesting: false } } as const;
    return parse((await esbuild.transform(source, options)).code, { map: false });
  } catch {
    // What even that can't read is left to the run in the browser.
    return undefined;
  }
}

function urlsIn(value: string): string[] {
  return [...value.matchAll(URL_OR_STRING)].flatMap(([, double, single, bare]) => double || single || bare || []);
}

const atRuleName = (node: Node | undefined): string =>
  node?.type === "atrule" ? String(Reflect.get(node, "name")).toLowerCase() : "";

export function styleReferences(sheet: Root): Reference[] {
  const references: Reference[] = [];
  sheet.walkAtRules(/^import$/i, ({ params }) => {
    const url = /^["'](.*?)["']/.exec(params)?.[1] ?? urlsIn(params)[0];
    if (url) references.push({ url, directive: "style-src", referrer: "@import", isCertain: true });
  });
  sheet.walkDecls(({ prop, value, parent }) => {
    const directive = atRuleName(parent) === "font-face" ? "font-src" : "img-src";
    const referrer = directive === "font-src" ? "@font-face" : `The CSS property ${prop}`;
    for (const url of urlsIn(value)) references.push({ url, directive, referrer, isCertain: false });
  });
  return references;
}

function isUnconditional(node: Node | undefined): boolean {
  return !node || (!["media", "container"].includes(atRuleName(node)) && isUnconditional(node.parent));
}

function selectorsOf(element: Element): string[] {
  const classes = attribute(element, "class")?.split(/\s+/) ?? [];
  return [element.tagName, `#${attribute(element, "id")}`, ...classes.map((name) => `.${name}`)];
}

/** `owner` holds the sheet, and `roots` are the elements whose height is the page's. */
export function viewportHeights(sheet: Root, owner: Element, roots: Element[]): Mistake[] {
  const selectors = [":root", "html", "body", ...roots.flatMap(selectorsOf)];
  if (roots.includes(owner)) selectors.push(STYLE_ATTRIBUTE);
  const mistakes: Mistake[] = [];
  sheet.walkDecls(/^(min-)?(height|block-size)$/i, ({ prop, value, parent }: Declaration) => {
    const root = parent?.type === "rule" && parent.selectors.find((selector) => selectors.includes(selector));
    if (!root || !VIEWPORT_HEIGHT.test(value) || !isUnconditional(parent)) return;
    mistakes.push({
      rule: "viewport-height",
      severity: "warning",
      cause: `${root === STYLE_ATTRIBUTE ? `<${owner.tagName}>` : root} has ${prop}: ${value}. A host sizes the frame to the widget, so it can't shrink, or grows without end.`,
      fix: "Let the content set the height. Keep viewport heights for a selector that matches only in full screen.",
      sourceText: [`${prop}: ${value}`, `${prop}:${value}`, value, root.slice(1)],
    });
  });
  return mistakes;
}
