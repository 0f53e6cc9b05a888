import { existsSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Plugin } from "esbuild";
import { UserError } from "../support/user-error.ts";
import type { Config } from "./define-config.ts";
import { findConfigFile, loadConfig } from "./load-config.ts";

/** A user's project, with its config applied. Paths are absolute. */
export interface Project {
  root: string;
  entry: string;
  widgetFolder: string;
  plugins: Plugin[];
  external: string[];
  rules: Record<string, "off">;
  /** The config file and the local files that it imports. */
  configInputs: string[];
}

const ENTRIES = ["ts", "tsx", "mts", "js", "mjs"].map((extension) => `src/server.${extension}`);

function defaultEntry(root: string): string | undefined {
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

export function projectWith(root: string, config: Config = {}, configInputs: string[] = []): Project {
  return {
    root,
    entry: resolve(root, config.entry ?? defaultEntry(root) ?? "src/server.ts"),
    widgetFolder: resolve(root, config.widgets ?? "widgets"),
    plugins: config.plugins ?? [],
    external: config.external ?? [],
    rules: config.rules ?? {},
    configInputs,
  };
}

export async function loadProject(root: string): Promise<Project> {
  const file = findConfigFile(root);
  if (!file) return projectWith(root);
  const { config, inputs } = await loadConfig(root, file);
  return projectWith(root, config, inputs);
}
