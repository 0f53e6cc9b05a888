// Finds what JavaScript prints in place of a value that is missing or of the wrong type.
import type { PageReport } from "../../../diagnostics/rules/page-rules.ts";
import { jsonOrPreview } from "../describe.ts";
import { elementsIn, isDevShell } from "../elements.ts";
import { excerptOf, textOf, uncutBox } from "./page-text.ts";

const BROKEN = /(?<![A-Za-z])undefined|NaN|\[object Object\]/g;
const CONTEXT_LENGTH = 12;
const LABEL_WORDS = 4;

/** Whether the page's code has the word with the words around it, as in "The slope is undefined". */
function isWrittenOut(text: string, { 0: word, index }: RegExpExecArray): boolean {
  const phrase = text.slice(Math.max(0, index - CONTEXT_LENGTH), index + word.length + CONTEXT_LENGTH);
  if (!/\p{L}/u.test(phrase.replaceAll(word, ""))) return false;
  return [...document.querySelectorAll("script, template")].some(({ innerHTML }) => innerHTML.includes(phrase));
}

/** What a page fetches by itself can't be seen from here, and its prose may hold any word. */
function mayBeFetched(text: string): boolean {
  const loads = performance.getEntriesByType("resource") as PerformanceResourceTiming[];
  const hasFetched = loads.some(({ initiatorType }) => /fetch|xmlhttprequest/.test(initiatorType));
  return hasFetched && text.split(" ").length > LABEL_WORDS;
}

export function watchValues(): (texts: Element[]) => Generator<PageReport> {
  /** The words that came from the host or the user. */
  const given = new Set<string>();
  let markup = new Set<string>();
  function note(text: string): void {
    for (const [word] of text.replace(/\\[nrt]/g, " ").matchAll(BROKEN)) given.add(word);
  }
  addEventListener("message", ({ data }) => {
    // The handshake holds the tool's description, which is no data.
    if (data?.jsonrpc && !data.result?.hostContext && !isDevShell()) note(jsonOrPreview(data));
  });
  addEventListener("input", (event) => note(textOf(event.composedPath()[0] as Element)), { capture: true });
  // The first change comes when the page is parsed, before its modules run.
  document.addEventListener("readystatechange", () => (markup = new Set(elementsIn(document).map(textOf))), {
    once: true,
  });

  return function* (texts) {
    for (const element of texts) {
      const text = textOf(element);
      const match = [...text.matchAll(BROKEN)].find(([word]) => !given.has(word));
      if (!match || markup.has(text) || element.closest("code, [contenteditable]") || !uncutBox(element)) continue;
      if (isWrittenOut(text, match) || mayBeFetched(text)) continue;
      return yield { kind: "broken-value", word: match[0], ...excerptOf(element, match.index) };
    }
  };
}
