import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

// Both src/support/ and dist/tools/ lie two folders below the package.
export const packageRoot: string = fileURLToPath(new URL("../..", import.meta.url));

export const packageVersion: string = JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8")).version;

export function distPath(...parts: string[]): string {
  return join(packageRoot, "dist", ...parts);
}

const assets = new Map<string, string>();

/** `NAME.js` or `NAME.css`, as built from a `NAME.browser.ts` in src. */
export function browserAsset(file: string): string {
  const text = assets.get(file) ?? readFileSync(distPath("browser", file), "utf8");
  assets.set(file, text);
  return text;
}
