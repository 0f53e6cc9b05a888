import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { Plugin } from "esbuild";
import splitWords from "string-argv";
import { UserError } from "../support/user-error.ts";
import type { Config } from "./define-config.ts";
import { loadConfig } from "./load-config.ts";
import { defaultEntry, findConfigFile } from "./root.ts";

/** A server that runs by itself: at a URL, as a command on stdio, or as a command that listens at the URL. */
export interface ExternalServer {
  url?: string;
  command?: string[];
  /** Globs, relative to the project. */
  watch?: string[];
}

/** A user's project, with its config applied. Paths are absolute. */
export interface Project {
  root: string;
  entry: string;
  widgetFolder: string;
  /** Relative to the project: `.env`, or `.env.test` under the test helpers. */
  envFile: string;
  plugins: Plugin[];
  external: string[];
  bundle: string[];
  statelessPackages: string[];
  /** Globs, relative to the project. */
  include: string[];
  /** Without `/mcp` or a slash at its end. */
  publicUrl: string | undefined;
  rules: NonNullable<Config["rules"]>;
  /** If there is one, it takes the place of `entry`. */
  server: ExternalServer | undefined;
  /** Widgets' names, by `ui://` URI. */
  uris: Record<string, string>;
  testUsers: NonNullable<Config["testUsers"]>;
  /** The config file and the local files that it imports. */
  configInputs: string[];
}

function externalServer({ url, command, watch }: NonNullable<Config["server"]>): ExternalServer {
  return { url, command: typeof command === "string" ? splitWords(command) : command, watch };
}

export function projectWith(root: string, config: Config = {}, configInputs: string[] = []): Project {
  return {
    root,
    entry: resolve(root, config.entry ?? defaultEntry(root) ?? "src/server.ts"),
    widgetFolder: resolve(root, config.widgets ?? "widgets"),
    envFile: ".env",
    plugins: config.plugins ?? [],
    external: config.external ?? [],
    bundle: config.bundle ?? [],
    statelessPackages: config.statelessPackages ?? [],
    include: config.include ?? [],
    publicUrl: config.publicUrl && new URL(config.publicUrl).href.replace(/(?<!\/)(\/mcp)?\/*$/, ""),
    rules: config.rules ?? {},
    server: config.server && externalServer(config.server),
    uris: config.uris ?? {},
    testUsers: config.testUsers ?? {},
    configInputs,
  };
}

export async function loadProject(root: string): Promise<Project> {
  const file = findConfigFile(root);
  if (!file) return projectWith(root);
  const { config, inputs } = await loadConfig(root, file);
  if (config.widgets !== undefined && !existsSync(resolve(root, config.widgets))) {
    throw new UserError(
      `"widgets" in ${basename(file)} names the folder ${config.widgets}, which doesn't exist. Correct it, or make that folder.`,
    );
  }
  return projectWith(root, config, inputs);
}
