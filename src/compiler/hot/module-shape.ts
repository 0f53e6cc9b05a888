import { parse } from "@babel/parser";
import type { ImportDeclaration } from "@babel/types";
import { parse as lex } from "es-module-lexer";

export interface Binding {
  /** "default", "*" or an export's name. */
  imported: string;
  local: string;
}

export interface ModuleShape {
  /** What the module imports, by specifier. */
  bindings: Map<string, Binding[]>;
  hasExports: boolean;
  /** Whether it uses `import()` or `import.meta`, which only work inside the bundle. */
  needsLoader: boolean;
}

function bindingOf(specifier: ImportDeclaration["specifiers"][number]): Binding {
  const local = specifier.local.name;
  if (specifier.type === "ImportDefaultSpecifier") return { imported: "default", local };
  if (specifier.type === "ImportNamespaceSpecifier") return { imported: "*", local };
  const { imported } = specifier;
  return { imported: imported.type === "Identifier" ? imported.name : imported.value, local };
}

/** The lexer finds the import statements but not the names in them, so those statements alone are parsed. */
export function moduleShape(code: string): ModuleShape {
  const [imports, exports] = lex(code);
  const statements = imports
    .filter(({ type }) => type === "static")
    .map(({ importStart, importEnd }) => code.slice(importStart, importEnd));
  const bindings = new Map<string, Binding[]>();
  for (const node of parse(statements.join(";"), { sourceType: "module", errorRecovery: true }).program.body) {
    if (node.type !== "ImportDeclaration") continue;
    const earlier = bindings.get(node.source.value) ?? [];
    bindings.set(node.source.value, [...earlier, ...node.specifiers.map(bindingOf)]);
  }
  return {
    bindings,
    hasExports: exports.length > 0,
    needsLoader: imports.some(({ type }) => type === "dynamic" || type === "import-meta"),
  };
}
