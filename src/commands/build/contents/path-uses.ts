// Finds the paths that the user's code hands to a function or a setting. @vercel/nft does the like, but it cannot tell
// what is read from what is written, and misses a path that is given to a library, such as a folder of migrations.
import { isAbsolute, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "@babel/parser";
import type { CallExpression, NewExpression, Node } from "@babel/types";
import { type Names, PathValues, UNKNOWN } from "./path-values.ts";

export interface PathUse {
  /** Absolute. In a partial one, `*` is a part known only at run time. */
  path: string;
  isPartial: boolean;
  isWritten: boolean;
}

const READS = /^(readFile|readdir|createReadStream|open|opendir|glob|stat|exists|copyFile|cp|Worker|fork)(Sync)?$/;
const WRITES = /^(writeFile|appendFile|createWriteStream|mkdir|mkdtemp|rm|unlink|truncate)(Sync)?$/;
const WRITES_SECOND = /^(rename|copyFile|cp)(Sync)?$/;
const PATH_SETTING = /(folder|dir|directory)$|[a-z](Folder|Dir|Directory|Path|File)$/;
/** Relative paths that are taken for paths wherever they stand. */
const PLAIN_PATH = /^\.\.?\/.|\.(db|sqlite3?|duckdb)$/;
const LIKE_A_FILE = /^[^\s*:]*\w[./][^\s*:]*\w$|^\.\.?\/\S+$/;

interface Variable {
  scope: Node;
  values: Node[];
}

const isCall = (node: Node): node is CallExpression | NewExpression =>
  node.type === "CallExpression" || node.type === "NewExpression";

/** Every node, with the function or program that it is in. */
function* walk(node: Node, scope: Node = node): Generator<[Node, Node]> {
  const inner = "params" in node ? node : scope;
  yield [node, inner];
  for (const child of Object.values(node).flat()) if (typeof child?.type === "string") yield* walk(child, inner);
}

function namesIn(nodes: [Node, Node][], root: string): Names {
  const variables = new Map<string, Variable[]>();
  const imported = new Map<string, string>();
  const declare = (name: Node, scope: Node, values: Node[]): void => {
    if (name.type === "Identifier") variables.set(name.name, [...(variables.get(name.name) ?? []), { scope, values }]);
  };
  // esbuild has renamed any variable that would hide another.
  const visible = ({ name, start }: Node & { name: string }): Variable[] =>
    variables
      .get(name)
      ?.filter(({ scope }) => Number(scope.start) <= Number(start) && Number(start) < Number(scope.end)) ?? [];

  for (const [node, scope] of nodes) {
    if (node.type === "VariableDeclarator") declare(node.id, scope, node.init ? [node.init] : []);
    if (node.type === "ImportSpecifier" && node.imported.type === "Identifier")
      imported.set(node.local.name, node.imported.name);
  }
  for (const [node] of nodes) {
    if (node.type !== "AssignmentExpression" && node.type !== "AssignmentPattern") continue;
    if (node.left.type === "Identifier") visible(node.left)[0]?.values.push(node.right);
  }
  return {
    root,
    valuesOf: (identifier) => visible(identifier).flatMap(({ values }) => values),
    calleeOf({ callee }) {
      const name = callee.type === "MemberExpression" ? callee.property : callee;
      return name.type === "Identifier" ? (imported.get(name.name) ?? name.name) : "";
    },
  };
}

interface Handover {
  value: Node;
  /** Whether any string here is a path, though it doesn't look like one. */
  takesPath?: boolean;
  isWritten?: boolean;
}

/** The places where a value leaves our sight. */
function handovers(node: Node, names: Names, values: PathValues): Handover[] {
  if (isCall(node) && !values.makesPath(node)) {
    const callee = names.calleeOf(node);
    // These say where the code is, and read nothing.
    if (/^(createRequire|log|info|debug|warn|error)$/.test(callee)) return [];
    return node.arguments.map((value, index) => ({
      value,
      takesPath: index === 0 && READS.test(callee),
      isWritten: index === 0 ? WRITES.test(callee) : WRITES_SECOND.test(callee),
    }));
  }
  if (node.type === "ObjectProperty")
    return [{ value: node.value, takesPath: node.key.type === "Identifier" && PATH_SETTING.test(node.key.name) }];
  if (node.type === "ArrayExpression") return node.elements.flatMap((value) => (value ? { value } : []));
  if (node.type === "ReturnStatement" && node.argument) return [{ value: node.argument }];
  if (node.type === "ArrowFunctionExpression") return [{ value: node.body }];
  if (node.type === "AssignmentPattern") return [{ value: node.right }];
  if (node.type === "AssignmentExpression" && node.left.type !== "Identifier") return [{ value: node.right }];
  if (node.type === "ClassProperty" && node.value) return [{ value: node.value }];
  return [];
}

function pathOf(value: string, root: string, takesPath: boolean): string | undefined {
  // Some database clients take "file:" and a relative path.
  const path = value.startsWith("file:///") ? fileURLToPath(value.replace(/%2f/gi, "/")) : value.replace(/^file:/, "");
  if (path.startsWith(UNKNOWN) || path === "" || /[\0\n]/.test(path)) return undefined;
  return isAbsolute(path) || takesPath || PLAIN_PATH.test(path) ? resolve(root, path) : undefined;
}

/** `code` is `OwnCode`'s. A relative path counts from the project, which is the working folder in dev. */
export function findPathUses(code: string, root: string): PathUse[] {
  const nodes = [...walk(parse(code, { sourceType: "module", attachComment: false, errorRecovery: true }).program)];
  const names = namesIn(nodes, root);
  const values = new PathValues(names);
  const fileNames = nodes.flatMap(([node]) =>
    node.type === "StringLiteral" && LIKE_A_FILE.test(node.value) ? node.value : [],
  );

  const uses: PathUse[] = [];
  for (const { value, takesPath = false, isWritten = false } of nodes.flatMap(([node]) =>
    handovers(node, names, values),
  )) {
    for (const path of values.of(value).flatMap((text) => pathOf(text, root, takesPath || isWritten) ?? [])) {
      uses.push({ path: path.replaceAll(UNKNOWN, "*"), isPartial: path.includes(UNKNOWN), isWritten });
      // A helper such as read("../data.json") gets the rest of its path from a string elsewhere in the code.
      if (path.indexOf(UNKNOWN) !== path.length - UNKNOWN.length || isWritten) continue;
      const start = path.slice(0, -UNKNOWN.length);
      for (const name of new Set(fileNames)) uses.push({ path: resolve(start + name), isPartial: false, isWritten });
    }
  }
  return [...new Map(uses.map((use) => [JSON.stringify(use), use])).values()];
}
