// An HTML parser would take as long over a built page as all the rest of a reload.
const ELEMENT = /<!--.*?-->|(<(script|style)\b[^>]*>)(.*?)<\/\2/gis;

export interface InlineElement {
  name: string;
  startTag: string;
  text: string;
  /** Where the text lies in the page. */
  start: number;
  end: number;
}

/** A page's script and style elements, in order. */
export function inlineElements(html: string): InlineElement[] {
  return [...html.matchAll(ELEMENT)].flatMap(({ 1: startTag, 2: name = "", 3: text = "", index }) => {
    if (!startTag) return [];
    const start = index + startTag.length;
    return { name: name.toLowerCase(), startTag, text, start, end: start + text.length };
  });
}
