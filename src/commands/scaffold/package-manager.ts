import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

export const PACKAGE_MANAGERS = ["npm", "pnpm", "yarn", "bun"] as const;
export type PackageManager = (typeof PACKAGE_MANAGERS)[number];

const LOCKFILES: Record<PackageManager, string[]> = {
  npm: ["package-lock.json"],
  pnpm: ["pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
};

/** The package manager that started this process. */
export function launchingManager(): PackageManager {
  return PACKAGE_MANAGERS.find((name) => process.env.npm_config_user_agent?.startsWith(`${name}/`)) ?? "npm";
}

/** The one whose lockfile is nearest: a workspace keeps it above the project. */
export function projectManager(folder: string): PackageManager {
  const found = PACKAGE_MANAGERS.find((name) => LOCKFILES[name].some((file) => existsSync(join(folder, file))));
  return found ?? (dirname(folder) === folder ? launchingManager() : projectManager(dirname(folder)));
}

/** Rewrites the npm commands in a template's text. */
export function forManager(text: string, manager: PackageManager): string {
  if (manager === "npm") return text;
  return text
    .replaceAll("RUN npm install", `RUN npx --yes ${manager} install`)
    .replace(/(?<!RUN )\bnpm (run [\w-]+|install)( --(?= ))?/g, `${manager} $1`);
}
