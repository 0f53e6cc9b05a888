import { parse } from "@babel/parser";
import type { ArrayExpression, Node, ObjectExpression, Program } from "@babel/types";
import MagicString from "magic-string";
import { appendToList, end, newlineOf, pastComment, start } from "./source-layout.ts";

/** The file is not in a shape that can be edited with certainty. The message completes "because …". */
export class CannotEdit extends Error {}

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

/** Adds to a module's default-exported options. Comments and formatting stay. */
export class SourceEditor {
  readonly #source: string;
  readonly #program: Program;
  readonly #text: MagicString;

  constructor(source: string) {
    this.#source = source;
    this.#program = parseProgram(source);
    this.#text = new MagicString(source);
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
    const taken = names
      .match(/\b(?!as )\w+/g)
      ?.find((name) => new RegExp(`(?<![\\w/-])${name}(?![\\w-])`).test(this.#source));
    if (taken) throw new CannotEdit(`it already uses the name ${taken}`);
    const last = this.#program.body.findLast((node) => node.type === "ImportDeclaration");
    const line = importLine(names, from);
    if (last) this.#text.appendRight(pastComment(this.#source, end(last)), newlineOf(this.#source) + line);
    else this.#text.appendLeft(start(this.#program.body[0] ?? this.#program), line + newlineOf(this.#source));
  }

  insertBefore(member: Node, item: string): void {
    this.#text.appendLeft(start(member), `${item}, `);
  }

  append(list: ArrayExpression | ObjectExpression, items: string[]): void {
    if (items.length > 0) appendToList(this.#text, list, items);
  }
}
