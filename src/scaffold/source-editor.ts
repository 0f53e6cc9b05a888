import { parse } from "@babel/parser";
import type { ArrayExpression, Node, ObjectExpression, Program } from "@babel/types";
import MagicString from "magic-string";

/** The file is not in a shape that can be edited with certainty. The message completes "because …". */
export class CannotEdit extends Error {}

const LINE_WIDTH = 100;

const start = (node: Node): number => node.start ?? 0;
const end = (node: Node): number => node.end ?? 0;

export const importLine = (names: string, from: string): string => `import ${names} from ${JSON.stringify(from)};`;

function parseProgram(source: string): Program {
  try {
    return parse(source, {
      sourceType: "module",
      plugins: ["typescript", "decorators"],
      createParenthesizedExpressions: true,
    }).program;
  } catch (error) {
    throw new CannotEdit(`it doesn't parse: ${(error as Error).message}`);
  }
}

function keyOf(member: ObjectExpression["properties"][number]): string | undefined {
  if (member.type === "SpreadElement" || member.computed) return undefined;
  return member.key.type === "Identifier" ? member.key.name : String((member.key as { value?: unknown }).value);
}

/** Adds to a module's default-exported options. It only ever inserts, so comments and formatting stay. */
export class SourceEditor {
  readonly #source: string;
  readonly #program: Program;
  readonly #text: MagicString;
  readonly #newline: string;

  constructor(source: string) {
    this.#source = source;
    this.#program = parseProgram(source);
    this.#text = new MagicString(source);
    this.#newline = source.includes("\r\n") ? "\r\n" : "\n";
  }

  toString(): string {
    return this.#text.toString();
  }

  /** Looks through type assertions and top-level constants. */
  resolve(node: Node | null | undefined): Node | undefined {
    if (
      node?.type === "TSAsExpression" ||
      node?.type === "TSSatisfiesExpression" ||
      node?.type === "ParenthesizedExpression"
    ) {
      return this.resolve(node.expression);
    }
    if (node?.type !== "Identifier") return node ?? undefined;
    const constant = this.#program.body
      .map((statement) => (statement.type === "ExportNamedDeclaration" ? statement.declaration : statement))
      .flatMap((statement) =>
        statement?.type === "VariableDeclaration" && statement.kind === "const" ? statement.declarations : [],
      )
      .find(({ id, init }) => id.type === "Identifier" && id.name === node.name && init && end(init) <= start(node));
    return this.resolve(constant?.init);
  }

  /** The object in `export default helper({ … })`, or in `export default { … }`. */
  defaultOptions(helper: string): ObjectExpression {
    const exported = this.resolve(
      this.#program.body.find((node) => node.type === "ExportDefaultDeclaration")?.declaration,
    );
    const isCall =
      exported?.type === "CallExpression" && exported.callee.type === "Identifier" && exported.callee.name === helper;
    const options = isCall ? this.resolve(exported.arguments[0]) : exported;
    if (options?.type !== "ObjectExpression") throw new CannotEdit(`it doesn't default-export ${helper}({ … })`);
    return options;
  }

  /** The literal under a key, or undefined if the object certainly has no such key. */
  literal<Type extends "ArrayExpression" | "ObjectExpression">(
    object: ObjectExpression,
    key: string,
    type: Type,
  ): Extract<Node, { type: Type }> | undefined {
    const last = object.properties.findLast((member) => [key, undefined].includes(keyOf(member)));
    if (!last) return undefined;
    const value = keyOf(last) === key && last.type === "ObjectProperty" ? this.resolve(last.value) : undefined;
    if (value?.type !== type) throw new CannotEdit(`its "${key}" may be computed or come from elsewhere`);
    return value as Extract<Node, { type: Type }>;
  }

  hasKey(object: ObjectExpression, key: string): boolean {
    return object.properties.some((member) => keyOf(member) === key);
  }

  imports(from: string): boolean {
    return this.#program.body.some((node) => node.type === "ImportDeclaration" && node.source.value === from);
  }

  addImport(names: string, from: string): void {
    const taken = names.match(/\w+/g)?.find((name) => new RegExp(`(?<![\\w/-])${name}(?![\\w-])`).test(this.#source));
    if (taken) throw new CannotEdit(`it already uses the name ${taken}`);
    const last = this.#program.body.findLast((node) => node.type === "ImportDeclaration");
    const line = importLine(names, from);
    if (last) this.#text.appendRight(this.#pastComment(end(last)), this.#newline + line);
    else this.#text.appendLeft(start(this.#program.body[0] ?? this.#program), line + this.#newline);
  }

  /** Appends to an array or an object, on one line or on several as it already is. */
  append(list: ArrayExpression | ObjectExpression, items: string[]): void {
    if (items.length === 0) return;
    const last = (list.type === "ArrayExpression" ? list.elements : list.properties).findLast((node) => node !== null);
    if (!last) {
      this.#fill(list, items);
      return;
    }
    if (last.loc?.start.line === list.loc?.start.line) {
      this.#text.appendLeft(end(last), `, ${items.join(", ")}`);
      return;
    }
    const comma = list.extra?.trailingComma as number | undefined;
    if (comma === undefined) this.#text.appendLeft(end(last), ",");
    const lines = items.map((item) => this.#newline + this.#indentAt(last) + item).join(",");
    this.#text.appendRight(
      this.#pastComment(comma === undefined ? end(last) : comma + 1),
      lines + (comma === undefined ? "" : ","),
    );
  }

  #fill(list: ArrayExpression | ObjectExpression, items: string[]): void {
    const indent = this.#indentAt(list);
    const oneLine = items.join(", ");
    const fits = list.type === "ArrayExpression" && oneLine.length < LINE_WIDTH;
    const lines = items.map((item) => `${this.#newline}${indent}${indent || "  "}${item},`).join("");
    const isClosed = list.loc?.start.line === list.loc?.end.line;
    this.#text.appendLeft(
      start(list) + 1,
      fits && isClosed ? oneLine : lines + (isClosed ? this.#newline + indent : ""),
    );
  }

  #indentAt(node: Node): string {
    return /^[ \t]*/.exec(this.#source.slice(this.#source.lastIndexOf("\n", start(node)) + 1))?.[0] ?? "";
  }

  /** A comment at the end of a line stays with that line. */
  #pastComment(position: number): number {
    return position + (/^[ \t]*\/\/.*/.exec(this.#source.slice(position))?.[0].length ?? 0);
  }
}
