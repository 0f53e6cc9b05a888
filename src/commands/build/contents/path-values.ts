// Works out which paths an expression can stand for, without running it.
import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { CallExpression, MemberExpression, NewExpression, Node } from "@babel/types";

/** Stands in a path for a part that is known only at run time. */
export const UNKNOWN = "__unknown__";

const MOST_VALUES = 16;

export interface Names {
  root: string;
  /** What the variable that this identifier names is ever set to. */
  valuesOf(identifier: Node & { name: string }): Node[];
  /** A function's own name, though it was imported under another. */
  calleeOf(call: CallExpression | NewExpression): string;
}

const asPath = (value: string): string => (value.startsWith("file:") ? fileURLToPath(value) : value);

function combinations(lists: string[][]): string[][] {
  let found: string[][] = [[]];
  for (const list of lists)
    found = found.flatMap((start) => list.map((item) => [...start, item])).slice(0, MOST_VALUES);
  return found;
}

function keyOf({ computed, property }: MemberExpression): string | undefined {
  return !computed && property.type === "Identifier" ? property.name : undefined;
}

export class PathValues {
  readonly #names: Names;
  readonly #known = new Map<Node, string[]>();
  readonly #functions: Record<string, (...args: string[]) => string>;

  constructor(names: Names) {
    this.#names = names;
    this.#functions = {
      join,
      dirname,
      normalize: join,
      resolve: (...parts) => (parts[0]?.startsWith(UNKNOWN) ? UNKNOWN : resolve(names.root, ...parts)),
      cwd: () => names.root,
      fileURLToPath: asPath,
      pathToFileURL: (path = "") => pathToFileURL(resolve(names.root, path)).href,
      URL: (path = "", base) => (URL.canParse(path, base) ? new URL(path, base).href : UNKNOWN),
      __metaAt: (url = "") => url,
    };
  }

  /** Whether this is a call that only makes a path of its arguments. */
  makesPath(call: CallExpression | NewExpression): boolean {
    return Object.hasOwn(this.#functions, this.#names.calleeOf(call));
  }

  /** Paths, URLs and other strings. There is always at least one. */
  of(node: Node): string[] {
    const known = this.#known.get(node);
    if (known) return known;
    // For a variable that is set from itself.
    this.#known.set(node, [UNKNOWN]);
    const values = [...new Set(this.#evaluate(node))].slice(0, MOST_VALUES);
    if (values.length > 0) this.#known.set(node, values);
    return this.of(node);
  }

  #evaluate(node: Node): string[] {
    const all = (nodes: Node[]): string[][] => combinations(nodes.map((item) => this.of(item)));
    switch (node.type) {
      case "StringLiteral":
        return [node.value];
      case "TemplateLiteral":
        return all(node.expressions).map((parts) =>
          node.quasis.map(({ value }, index) => `${value.cooked}${parts[index] ?? ""}`).join(""),
        );
      case "BinaryExpression":
        return node.operator === "+" ? all([node.left, node.right]).map((parts) => parts.join("")) : [];
      case "LogicalExpression":
        return [...this.of(node.left), ...this.of(node.right)];
      case "ConditionalExpression":
        return [...this.of(node.consequent), ...this.of(node.alternate)];
      case "Identifier":
        return this.#names.valuesOf(node).flatMap((value) => this.of(value));
      case "MemberExpression":
        return this.#member(node.object, keyOf(node));
      case "CallExpression":
      case "NewExpression":
        return this.makesPath(node) ? all(node.arguments).flatMap((args) => this.#call(node, args)) : [];
      default:
        return [];
    }
  }

  #call(node: CallExpression | NewExpression, args: string[]): string[] {
    try {
      return [this.#functions[this.#names.calleeOf(node)]?.(...args) ?? UNKNOWN];
    } catch {
      // Another function of that name, which takes other arguments.
      return [];
    }
  }

  #member(object: Node, key: string | undefined): string[] {
    const objects = object.type === "Identifier" ? this.#names.valuesOf(object) : [];
    const properties = objects.flatMap((value) => (value.type === "ObjectExpression" ? value.properties : []));
    const values = properties.flatMap((property) =>
      property.type === "ObjectProperty" && property.key.type === "Identifier" && property.key.name === key
        ? this.of(property.value)
        : [],
    );
    const urls = this.of(object).filter((value) => value.startsWith("file:///"));
    if (key === "url" || key === "href") values.push(...urls);
    if (key === "filename" || key === "pathname") values.push(...urls.map(asPath));
    if (key === "dirname") values.push(...urls.map((url) => dirname(asPath(url))));
    return values;
  }
}
