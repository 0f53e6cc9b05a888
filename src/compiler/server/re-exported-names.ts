// esbuild can't know what `export * from "PACKAGE"` exports, so it reads such a name at run time, where a missing one
// is undefined. These are the names for the worker to check, as Node would.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { formatFrame } from "../../diagnostics/finding.ts";
import { shownPath } from "../../support/paths.ts";
import type { ImportedName } from "./imported-names.ts";

const RE_EXPORT = /^ *__reExport\(([\w$]+), (.*)\);$/gm;
const STAR_IMPORT = /^import \* as ([\w$]+) from (".*");$/gm;
/** Not in the getter of another re-export, which may be that of a type. */
const MEMBER = /(?<![\w$.]|: \(\) => )([\w$]+_exports\d*)\.([\w$]+)/g;

/** Returns the URLs behind one of the bundle's namespaces. An undefined one is a CommonJS file of the user's. */
function starSources(code: string): (namespace: string) => (string | undefined)[] {
  const urls = new Map([...code.matchAll(STAR_IMPORT)].map(([, name, url = ""]) => [name, JSON.parse(url) as string]));
  const reExports = [...code.matchAll(RE_EXPORT)];
  return (namespace) => {
    const reached = new Set([namespace]);
    for (const name of reached) for (const [, target, from = ""] of reExports) if (target === name) reached.add(from);
    const ends = [...reached].filter((name) => !reExports.some(([, target]) => target === name));
    return ends.map((name) => urls.get(name));
  };
}

/** False for `namespace.name`, which may be undefined in Node too. */
function isNamedImport(file: string, line: number, column: number): boolean {
  const lines = readFileSync(file, "utf8").split(/\r\n?|\n/);
  const text = lines[line - 1] ?? "";
  const before = [...lines.slice(0, line - 1), text.slice(0, column)].join("\n").trimEnd();
  return /[\w$]/.test(text[column] ?? "") && (!before.endsWith(".") || before.endsWith("..."));
}

export function reExportedNames(
  { code, sourceMap }: { code: string; sourceMap: string },
  root: string,
  specifierOf: (url: string) => string,
): ImportedName[] {
  if (!code.includes("__reExport(")) return [];
  const map = new TraceMap(sourceMap);
  const sourcesOf = starSources(code);
  const names: ImportedName[] = [];
  const found = new Set<string>();
  for (const [index, text] of code.split("\n").entries()) {
    for (const { 0: member, 1: namespace = "", 2: name = "", index: start } of text.matchAll(MEMBER)) {
      if (found.has(member)) continue;
      const urls = sourcesOf(namespace);
      if (!urls.every((url) => url !== undefined)) continue;
      const { source, line, column } = originalPositionFor(map, {
        line: index + 1,
        column: start + namespace.length + 1,
      });
      const file = source?.startsWith("file:") && fileURLToPath(source);
      if (!file || line === null || !isNamedImport(file, line, column)) continue;
      found.add(member);
      const place = formatFrame({ file: shownPath(root, file), line, column: column + 1 });
      names.push(...urls.map((url) => ({ url, specifier: specifierOf(url), name, place, candidates: urls })));
    }
  }
  return names;
}
