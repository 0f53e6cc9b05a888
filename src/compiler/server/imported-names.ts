import { fileURLToPath } from "node:url";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { parse as lex } from "es-module-lexer";
import { formatFrame } from "../../diagnostics/finding.ts";
import { shownPath } from "../../support/paths.ts";

/** A name that the user's code imports from a package or from one of Node's modules. */
export interface ImportedName {
  /** The module's URL, or the name of a built-in one. */
  url: string;
  /** The module as the user wrote it. */
  specifier: string;
  name: string;
  /** Such as `src/server.ts:4:10`. */
  place: string;
  /** After several `export *`, the modules of which any one may have the name. */
  candidates?: string[];
}

/** In an import statement as esbuild prints it: the default binding, or an export's name between the braces. */
const BINDING = /(?<=^import )(?<default>[^\s{*",]+)|(?<=\{[^}]*)(?<=[{,]\s+)(?<named>"[^"]*"|[^\s,}]+)/g;

/** The names in a bundle's import statements. It must be made with `charset: "utf8"`, and its sources be URLs. */
export function importedNames(
  { code, sourceMap }: { code: string; sourceMap: string },
  root: string,
  specifierOf: (url: string) => string,
): ImportedName[] {
  const map = new TraceMap(sourceMap);
  const names: ImportedName[] = [];
  let line = 1;
  let lineStart = 0;

  /** Each offset must be after the last. */
  function placeAt(offset: number): string | undefined {
    for (let end = code.indexOf("\n", lineStart); end >= 0 && end < offset; end = code.indexOf("\n", lineStart)) {
      line++;
      lineStart = end + 1;
    }
    const found = originalPositionFor(map, { line, column: offset - lineStart });
    if (!found.source?.startsWith("file:")) return undefined;
    const file = shownPath(root, fileURLToPath(found.source));
    return formatFrame({ file, line: found.line ?? 1, column: (found.column ?? 0) + 1 });
  }

  for (const statement of lex(code)[0]) {
    if (statement.type !== "static") continue;
    const { specifier: url, importStart, start } = statement;
    for (const { index, groups } of code.slice(importStart, start).matchAll(BINDING)) {
      const name = groups?.named?.replace(/^"|"$/g, "") ?? "default";
      const place = placeAt(importStart + index);
      if (place) names.push({ url, specifier: specifierOf(url), name, place });
    }
  }
  return names;
}
