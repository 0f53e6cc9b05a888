import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { TraceMap } from "@jridgewell/trace-mapping";
import { sourceFrame } from "../../../dev/upstream/app/stacks.ts";
import type { ErrorData } from "../../../dev/worker/build-validator.ts";
import { formatFrame } from "../../../diagnostics/finding.ts";
import { distPath } from "../../../support/package.ts";
import { isInside } from "../../../support/paths.ts";
import type { ServerBuild } from "../assemble.ts";
import type { ServerBundle } from "../server-bundle.ts";

interface Position {
  file: string;
  line: number;
  column: number;
}

function positionIn(frame: string): Position[] {
  const [, file, line, column] = /\/(server[\w-]*\.mjs):(\d+):(\d+)/.exec(frame) ?? [];
  return file ? [{ file, line: Number(line), column: Number(column) }] : [];
}

/** Node gives no column for a failed import in a long line, so this finds the statement in the minified bundle. */
function importPosition({ files }: ServerBundle, missing: NonNullable<ErrorData["missingExport"]>): Position[] {
  for (const [file, code] of Object.entries(files).filter(([name]) => name.endsWith(".mjs"))) {
    for (const { 1: names = "", 2: specifier, index } of code.matchAll(/\bimport\b([^;"]*)from"([^"]+)"/g)) {
      const imported = names.replace(/^ [\w$]+/, "default").split(/[{},]/);
      if (specifier !== missing.specifier || !imported.some((name) => name.split(" ")[0] === missing.name)) continue;
      const lines = code.slice(0, index).split("\n");
      return [{ file, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 }];
    }
  }
  return [];
}

/** An error of a build that ran in `folder`, with the user's source lines and none of our frames. */
export async function formatError(error: ErrorData, build: ServerBuild, folder: string): Promise<string> {
  const { root } = build.project;
  const bundle = await build.withMaps();

  function sourceLine({ file, line, column }: Position): string[] {
    const map = bundle.files[`${file}.map`];
    const frame = map && sourceFrame(new TraceMap(map), line, column, root, join(root, "dist"));
    if (!frame || isInside(distPath(), join(root, frame.file)) || frame.file.includes("@modelcontextprotocol"))
      return [];
    return [`    at ${formatFrame(frame)}`];
  }

  function format({ name, message, frames, missingExport, cause }: ErrorData): string {
    if (name === "SetupError") return message;
    const positions = missingExport ? importPosition(bundle, missingExport) : frames.flatMap(positionIn);
    // For a CommonJS package, Node's message goes on to quote the minified bundle.
    const text = missingExport ? message.split("\n")[0] : message;
    const lines = [name ? `${name}: ${text}` : text, ...positions.flatMap(sourceLine)];
    return [...lines, ...(cause ? [`Caused by ${format(cause)}`] : [])].join("\n");
  }

  return format(error).replaceAll(pathToFileURL(folder).href, "dist").replaceAll(folder, "dist");
}
