import type { Page } from "./page.ts";

/** White space, comments, the doctype and the html tag: all that may come before the head. */
const PROLOGUE = /^(?:\s+|<!--.*?-->|<!doctype[^>]*>|<html(?:"[^"]*"|'[^']*'|[^>"'])*>)*/is;

/**
 * Hosts splice their script and their CSP in after the first "<head" in a widget's text, be that a `<header>`, a
 * comment or a string in a script. This makes sure that it is the real head.
 */
export function ensureHead(page: Page): void {
  const [prologue = ""] = PROLOGUE.exec(page.source) ?? [];
  for (const { index } of prologue.matchAll(/<head/gi)) page.insert(index + 1, " ");
  const hasHead = page.elements.some(({ tagName }) => tagName === "head");
  // What a script or a style brings in is not known yet.
  const mayContainHeadText = /<(head|script|style|link)/i.test(page.source);
  if (!hasHead && mayContainHeadText) page.insertFirst(prologue.length, "<head>");
}
