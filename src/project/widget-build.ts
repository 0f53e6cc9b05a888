import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isRecord } from "../diagnostics/shape.ts";
import { WIDGET_OUTPUT } from "../protocol/constants.ts";

export const MANIFEST_FILE = "manifest.json";

export const manifestPath = (root: string): string => join(root, WIDGET_OUTPUT, MANIFEST_FILE);

/** The SHA-256 of each widget in the last `build --target widgets`, by name. Undefined if the folder holds no such build. */
export function builtHashes(root: string): Map<string, string> | undefined {
  try {
    const { version, widgets } = JSON.parse(readFileSync(manifestPath(root), "utf8"));
    if (version !== 1 || !isRecord(widgets)) return undefined;
    return new Map(Object.entries(widgets).map(([name, entry]) => [name, (entry as { sha256: string }).sha256]));
  } catch {
    return undefined;
  }
}
