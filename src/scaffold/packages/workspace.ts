import { existsSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import picomatch from "picomatch";
import { parse, parseDocument } from "yaml";
import { foldersUpFrom, shownPath } from "../../support/paths.ts";
import { readText } from "../../support/text-file.ts";
import { UserError } from "../../support/user-error.ts";
import { newlineOf } from "../edit/source-layout.ts";
import type { Files } from "../templates/templates.ts";
import { answerOf, type PackageManager, projectManager } from "./package-manager.ts";

/** A monorepo that lists a project. It holds the lockfile and the package manager's settings. */
export interface Workspace {
  root: string;
  manager: PackageManager;
}

const PNPM_FILE = "pnpm-workspace.yaml";

/** The patterns of a folder's workspace, if it has one. A file that can't be read may have nothing to do with us. */
function memberPatterns(folder: string): string[] {
  const [pnpmFile, manifest] = [join(folder, PNPM_FILE), join(folder, "package.json")];
  try {
    const members = existsSync(pnpmFile) ? parse(readText(pnpmFile)) : JSON.parse(readText(manifest)).workspaces;
    return (members.packages ?? members).map(String);
  } catch {
    return [];
  }
}

function isListed(path: string, patterns: string[]): boolean {
  const asGlob = (pattern: string): string => posix.join(pattern.replace(/^!/, ""), "package.json");
  const included = patterns.filter((pattern) => !pattern.startsWith("!")).map(asGlob);
  const ignore = patterns.filter((pattern) => pattern.startsWith("!")).map(asGlob);
  return picomatch.isMatch(`${path}/package.json`, included, { ignore });
}

/** The workspace that a project in this folder belongs to. The folder need not exist yet. */
export async function findWorkspace(project: string): Promise<Workspace | undefined> {
  const root = foldersUpFrom(dirname(project)).find((folder) =>
    isListed(shownPath(folder, project), memberPatterns(folder)),
  );
  return root === undefined ? undefined : { root, manager: await projectManager(root) };
}

export function refusePlugAndPlay({ root, manager }: Workspace): void {
  if (manager !== "yarn" || answerOf("yarn", ["config", "get", "nodeLinker"], root) !== "pnp") return;
  throw new UserError(
    `The workspace in ${root} uses Yarn's Plug'n'Play, and mcp-app needs a node_modules folder. Nothing was written. Run "yarn config set nodeLinker node-modules" there, or choose a folder outside the workspace.`,
  );
}

/** From version 11, pnpm fails an install until the workspace says whether esbuild's install script may run. */
export function workspaceEdits({ root, manager }: Workspace): Files {
  const path = join(root, PNPM_FILE);
  const isStrict = manager === "pnpm" && Number.parseInt(answerOf("pnpm", ["--version"], root), 10) >= 11;
  if (!isStrict || !existsSync(path)) return new Map();
  const source = readText(path);
  const settings = parseDocument(source);
  const { allowBuilds, dangerouslyAllowAllBuilds } = settings.toJS();
  const isDecided = Object.keys(allowBuilds ?? {}).some((name) => /^esbuild(@|$)/.test(name));
  if (isDecided || dangerouslyAllowAllBuilds) return new Map();
  if (allowBuilds) settings.setIn(["allowBuilds", "esbuild"], false);
  else settings.set("allowBuilds", { esbuild: false });
  return new Map([[path, settings.toString({ lineWidth: 0 }).replaceAll("\n", newlineOf(source))]]);
}
