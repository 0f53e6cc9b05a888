import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { originalPositionFor, type TraceMap } from "@jridgewell/trace-mapping";
import type { Place, SourceFrame } from "../../../diagnostics/finding.ts";
import { distPath } from "../../../support/package.ts";
import { isInPackage, isInside, shownPath } from "../../../support/paths.ts";

const WORKER_COPIES: Record<string, string> = { server: "create-mcp-app/server", sdk: "@modelcontextprotocol/server" };
const OUR_FOLDERS = [distPath(), pathToFileURL(distPath()).href];

/** The place in a source file that a position in generated code came from. `base` is what the map's paths start from. */
export function sourceFrame(
  map: TraceMap,
  line: number,
  column: number,
  root: string,
  base: string = root,
): SourceFrame | undefined {
  const found = originalPositionFor(map, { line, column: Math.max(column - 1, 0) });
  if (found.source === null) return undefined;
  const source = found.source.startsWith("file:")
    ? fileURLToPath(found.source)
    : found.source.replace(/(%[\da-f]{2})+/gi, decodeURIComponent).replace(/^inline:|#\d+$/g, "");
  return { file: shownPath(root, resolve(base, source)), line: found.line, column: found.column + 1 };
}

/** Leaves only the user's frames in an error's text, with paths from their project. */
export function tidyStack(text: string, root: string): string {
  const isOurs = (line: string): boolean =>
    /^\s+at /.test(line) &&
    (/[( ]node:|<anonymous>\)?$|\(index \d+\)|mcp-app-run-/.test(line) ||
      OUR_FOLDERS.some((folder) => line.includes(folder)));
  return text
    .split("\n")
    .flatMap((line) => (isOurs(line) ? (line.endsWith("{") ? "{" : []) : line))
    .join("\n")
    .replace(/file:\S+\/dist\/worker\/(zod|server|sdk)\.js/g, (_, name) => WORKER_COPIES[name] ?? name)
    .replace(/file:\/\/\S+?(?=:\d+:\d+)/g, (url) => (URL.canParse(url) ? fileURLToPath(url) : url))
    .replaceAll(`${root}/`, "")
    .trim();
}

/** A line of a code frame or of a stack. These errors are text, as they may come from any program. */
const POSITION = /^\s*(?:at (?:async )?(?:.*? \()?)?(.+?):(\d+):\d+[:)]?$/gm;

const PYTHON_POSITION = /^[\s|]*File "(.+?)", line (\d+)/gm;

/** Python puts the innermost frame last, and its paths are absolute. */
function pythonPlaces(text: string, root: string): Place[] {
  return [...text.matchAll(PYTHON_POSITION)]
    .map(([, file = "", line]) => ({ path: resolve(root, file), line: Number(line) }))
    .filter(({ path }) => isInside(root, path) && !path.includes("site-packages"))
    .map(({ path, line }) => ({ file: shownPath(root, path), line }))
    .reverse();
}

/** The innermost place in the project's own files that an error's text names. */
export function placeIn(text: string, root: string): Place | undefined {
  const places = [...text.matchAll(POSITION)].map(([, file = "", line]) => ({ file, line: Number(line) }));
  return [...places, ...pythonPlaces(text, root)].find(
    ({ file }) => !isInPackage(file) && existsSync(resolve(root, file)),
  );
}
