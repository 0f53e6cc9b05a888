import spawn from "cross-spawn";
import { detect } from "package-manager-detector/detect";

export const PACKAGE_MANAGERS = ["npm", "pnpm", "yarn", "bun"] as const;
export type PackageManager = (typeof PACKAGE_MANAGERS)[number];

/** The package manager that started this process. */
export function launchingManager(): PackageManager {
  return PACKAGE_MANAGERS.find((name) => process.env.npm_config_user_agent?.startsWith(`${name}/`)) ?? "npm";
}

/** The one whose lockfile or `packageManager` field is nearest: a workspace keeps them above the project. */
export async function projectManager(folder: string): Promise<PackageManager> {
  const detected = await detect({ cwd: folder });
  return PACKAGE_MANAGERS.find((name) => name === detected?.name) ?? launchingManager();
}

/** Rewrites the npm commands in a template's text. */
export function forManager(text: string, manager: PackageManager): string {
  if (manager === "npm") return text;
  return text
    .replaceAll("RUN npm install", `RUN npx --yes ${manager} install`)
    .replace(/(?<!RUN )\bnpm (run [\w-]+|install)( --(?= ))?/g, `${manager} $1`);
}

/** What a package manager prints, or "" if it is missing. */
export function answerOf(manager: PackageManager, args: string[], cwd: string): string {
  return spawn.sync(manager, args, { cwd, encoding: "utf8" }).stdout?.trim() ?? "";
}
