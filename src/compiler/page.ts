import type { PartialMessage } from "esbuild";
import { parse, type DefaultTreeAdapterTypes as Tree } from "parse5";
import { readText } from "../support/text-file.ts";

export type Element = Tree.Element & { sourceCodeLocation: NonNullable<Tree.Element["sourceCodeLocation"]> };

interface Edit {
  start: number;
  end: number;
  text: string;
  rank?: number;
}

export function* descendants(node: Tree.ParentNode): Generator<Element> {
  for (const child of "content" in node ? node.content.childNodes : node.childNodes) {
    if (!("tagName" in child)) continue;
    // Elements that the parser only implied have no place in the source.
    if (child.sourceCodeLocation) yield child as Element;
    yield* descendants(child);
  }
}

export function attribute(element: Element, name: string): string | undefined {
  return element.attrs.find((entry) => entry.name === name)?.value;
}

export function quoted(name: string, value: string): string {
  return `${name}="${value.replaceAll("&", "&amp;").replaceAll('"', "&quot;")}"`;
}

/** The element's attributes as source text, each after a space, without those named. */
export function attributesBut(element: Element, ...dropped: string[]): string {
  return element.attrs.flatMap(({ name, value }) => (dropped.includes(name) ? [] : ` ${quoted(name, value)}`)).join("");
}

export function textOf(element: Element): string {
  return element.childNodes.map((node) => ("value" in node ? node.value : "")).join("");
}

export function isInTemplate(node: Tree.ParentNode): boolean {
  return "parentNode" in node && node.parentNode
    ? isInTemplate(node.parentNode)
    : node.nodeName === "#document-fragment";
}

/** A widget's HTML file. It is edited by position, so that all else stays as written and no text acts as a pattern. */
export class Page {
  readonly source: string;
  readonly elements: Element[];
  readonly faults: PartialMessage[] = [];
  readonly file: string;
  /** The file's path as messages show it. */
  readonly label: string;
  readonly #edits: Edit[] = [];

  constructor(file: string, label: string) {
    this.file = file;
    this.label = label;
    this.source = readText(file).replace(/\r\n?/g, "\n");
    this.elements = [...descendants(parse(this.source, { sourceCodeLocationInfo: true, scriptingEnabled: false }))];
  }

  /** An inline script's or style's text, padded to its place, so that positions in it are positions in the file. */
  paddedText(element: Element): string {
    const { endLine = 1, endCol = 1 } = element.sourceCodeLocation.startTag ?? {};
    return "\n".repeat(endLine - 1) + " ".repeat(endCol - 1) + textOf(element);
  }

  replace(element: Element, text: string): void {
    const { startOffset, endOffset } = element.sourceCodeLocation;
    this.#edits.push({ start: startOffset, end: endOffset, text });
  }

  setAttribute(element: Element, name: string, value: string): void {
    const place = element.sourceCodeLocation.attrs?.[name];
    if (place) this.#edits.push({ start: place.startOffset, end: place.endOffset, text: quoted(name, value) });
  }

  /** Insertions at one position go in by `rank`, whichever step finished first. */
  insert(offset: number, text: string, rank = 0): void {
    this.#edits.push({ start: offset, end: offset, text, rank });
  }

  /** Where the closing tag of `head` or `body` stands, if it is written. */
  endOf(tagName: string): number | undefined {
    return this.elements.find((element) => element.tagName === tagName)?.sourceCodeLocation.endTag?.startOffset;
  }

  fault(element: Element, text: string, fix: string): void {
    const { startLine, startCol, endOffset, startOffset } =
      element.sourceCodeLocation.startTag ?? element.sourceCodeLocation;
    const lineText = this.source.split("\n")[startLine - 1] ?? "";
    const column = Buffer.byteLength(lineText.slice(0, startCol - 1));
    this.faults.push({
      text,
      notes: [{ text: fix }],
      location: { file: this.label, line: startLine, column, length: endOffset - startOffset, lineText },
    });
  }

  /** The edited text, cut in two at a position in the source. */
  render(cut: number): [before: string, after: string] {
    const halves: [string, string] = ["", ""];
    let half: 0 | 1 = 0;
    let position = 0;
    const knife: Edit = { start: cut, end: cut, text: "" };
    for (const edit of [knife, ...this.#edits].sort(
      (a, b) => a.start - b.start || a.end - b.end || (a.rank ?? 0) - (b.rank ?? 0),
    )) {
      // The parser repeats a misnested element, and with it the edit.
      if (edit.start < position) continue;
      halves[half] += this.source.slice(position, edit.start) + edit.text;
      position = edit.end;
      if (edit === knife) half = 1;
    }
    return [halves[0], halves[1] + this.source.slice(position)];
  }
}
