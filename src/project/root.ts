import { existsSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { UserError } from "../support/user-error.ts";

export const CONFIG_FILES = ["ts", "mts", "js", "mjs"].map((extension) => `mcp-app.config.${extension}`);
const ENTRIES = ["ts", "tsx", "mts", "js", "mjs"].map((extension) => `src/server.${extension}`);

export function findConfigFile(root: string): string | undefined {
  return CONFIG_FILES.map((name) => join(root, name)).find(existsSync);
}

export function defaultEntry(root: string): string | undefined {
  return ENTRIES.find((entry) => existsSync(join(root, entry)));
}

/** The project that `folder` lies in. */
export function findProjectRoot(folder: string = process.cwd()): string {
  if (!existsSync(folder)) throw new UserError(`The folder ${folder} doesn't exist. Check --root.`);
  for (let root = realpathSync(folder); ; root = dirname(root)) {
    if (defaultEntry(root) || findConfigFile(root)) return root;
    if (existsSync(join(root, "package.json")) || root === dirname(root)) {
      throw new UserError(
        `${root === dirname(root) ? resolve(folder) : root} has no src/server.ts. Run this in a project made by create-mcp-app, or name your server's file as "entry" in mcp-app.config.ts.`,
      );
    }
  }
}
