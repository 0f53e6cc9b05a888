import type { ArrayExpression, Node, ObjectExpression } from "@babel/types";
import type MagicString from "magic-string";

const LINE_WIDTH = 100;

export const start = (node: Node): number => node.start ?? 0;
export const end = (node: Node): number => node.end ?? 0;
export const newlineOf = (source: string): string => (source.includes("\r\n") ? "\r\n" : "\n");

/** A comment at the end of a line stays with that line. */
export function pastComment(source: string, position: number): number {
  return position + (/^[ \t]*\/\/.*/.exec(source.slice(position))?.[0].length ?? 0);
}

function indentAt(source: string, node: Node): string {
  return /^[ \t]*/.exec(source.slice(source.lastIndexOf("\n", start(node)) + 1))?.[0] ?? "";
}

/** Appends to an array or object in its existing style. A line that grows too long is split, one item per line. */
export function appendToList(text: MagicString, list: ArrayExpression | ObjectExpression, items: string[]): void {
  const source = text.original;
  const newline = newlineOf(source);
  const members = (list.type === "ArrayExpression" ? list.elements : list.properties).filter((node) => node !== null);
  const last = members.at(-1);
  const indent = indentAt(source, list);
  const step = indent || "  ";
  const asLines = (all: string[]): string => all.map((item) => `${newline}${indent}${step}${item},`).join("");

  const isOneLine = list.loc?.start.line === list.loc?.end.line;
  const canReflow = isOneLine && !source.slice(start(list), end(list)).includes("/*");
  const isTooLong = (list.loc?.end.column ?? 0) + items.join(", ").length > LINE_WIDTH;
  const isEmptyObject = list.type === "ObjectExpression" && !last;
  if (canReflow && (isTooLong || isEmptyObject)) {
    // A list inside it may just have been split into lines.
    const existing = members.map((node) => text.slice(start(node), end(node)).replaceAll(newline, newline + step));
    const [open, close] = list.type === "ArrayExpression" ? "[]" : "{}";
    text.overwrite(start(list), end(list), open + asLines([...existing, ...items]) + newline + indent + close);
  } else if (!last) {
    text.appendLeft(start(list) + 1, isOneLine ? items.join(", ") : asLines(items));
  } else if (last.loc?.start.line === list.loc?.start.line) {
    text.appendLeft(end(last), `, ${items.join(", ")}`);
  } else {
    const comma = list.extra?.trailingComma as number | undefined;
    const lines = items.map((item) => newline + indentAt(source, last) + item).join(",");
    if (comma === undefined) text.appendLeft(end(last), ",").appendRight(pastComment(source, end(last)), lines);
    else text.appendRight(pastComment(source, comma + 1), `${lines},`);
  }
}
