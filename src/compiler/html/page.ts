import { randomUUID } from "node:crypto";
import type { PartialMessage } from "esbuild";
import MagicString from "magic-string";
import { parse, type DefaultTreeAdapterTypes as Tree } from "parse5";
import { readText } from "../../support/text-file.ts";

export type Element = Tree.Element & { sourceCodeLocation: NonNullable<Tree.Element["sourceCodeLocation"]> };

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
export function attributesExcept(element: Element, ...dropped: string[]): string {
  return element.attrs.flatMap(({ name, value }) => (dropped.includes(name) ? [] : ` ${quoted(name, value)}`)).join("");
}

export function textOf(element: Element): string {
  return element.childNodes.map((node) => ("value" in node ? node.value : "")).join("");
}

export function scriptType(element: Element): string {
  return attribute(element, "type")?.trim().toLowerCase() ?? "";
}

/** Whether it is a script that holds code, and not data or an import map. */
export function isScript(element: Element): boolean {
  return element.tagName === "script" && /^(|module|(text|application)\/(java|ecma)script)$/.test(scriptType(element));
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
  readonly errors: PartialMessage[] = [];
  readonly file: string;
  /** The file's path as messages show it. */
  readonly label: string;
  readonly #edited: MagicString;

  constructor(file: string, label: string) {
    this.file = file;
    this.label = label;
    this.source = readText(file).replace(/\r\n?/g, "\n");
    this.#edited = new MagicString(this.source);
    this.elements = [...descendants(parse(this.source, { sourceCodeLocationInfo: true, scriptingEnabled: false }))];
  }

  /** An inline script's or style's text, padded to its place, so that positions in it are positions in the file. */
  paddedText(element: Element): string {
    const { endLine = 1, endCol = 1 } = element.sourceCodeLocation.startTag ?? {};
    return "\n".repeat(endLine - 1) + " ".repeat(endCol - 1) + textOf(element);
  }

  replace(element: Element, text: string): void {
    const { startOffset, endOffset, endTag } = element.sourceCodeLocation;
    // The parser gives no proper end for a style that is never closed, and so runs to the end of the file.
    const end = element.tagName === "style" && !endTag ? this.source.length : endOffset;
    this.#edited.update(startOffset, end, text);
  }

  setAttribute(element: Element, name: string, value: string): void {
    const place = element.sourceCodeLocation.attrs?.[name];
    if (place) this.#edited.update(place.startOffset, place.endOffset, quoted(name, value));
  }

  /** Goes behind what was inserted there earlier. */
  insert(offset: number, text: string): void {
    this.#edited.appendRight(offset, text);
  }

  /** Goes ahead of all else at that position, even a cut. */
  insertFirst(offset: number, text: string): void {
    this.#edited.prependLeft(offset, text);
  }

  /** Where the closing tag of `head` or `body` is, if it is written. */
  endOf(tagName: string): number | undefined {
    return this.elements.find((element) => element.tagName === tagName)?.sourceCodeLocation.endTag?.startOffset;
  }

  addError(element: Element, text: string, fix: string): void {
    const { startLine, startCol, endOffset, startOffset } =
      element.sourceCodeLocation.startTag ?? element.sourceCodeLocation;
    const lineText = this.source.split("\n")[startLine - 1] ?? "";
    const column = Buffer.byteLength(lineText.slice(0, startCol - 1));
    this.errors.push({
      text,
      notes: [{ text: fix }],
      location: { file: this.label, line: startLine, column, length: endOffset - startOffset, lineText },
    });
  }

  /** The edited text, cut in two at a position in the source. */
  render(cut: number): [before: string, after: string] {
    const marker = randomUUID();
    const [before = "", after = ""] = this.#edited.appendLeft(cut, marker).toString().split(marker);
    return [before, after];
  }
}
