import { once } from "node:events";
import spawn from "cross-spawn";
import { UserError } from "../../support/user-error.ts";
import type { PackageManager } from "./package-manager.ts";
import { findWorkspace } from "./workspace.ts";

export const INTERRUPTED = 130;

/** pnpm and Yarn refuse to update a lockfile in CI, and an install here always follows a change to package.json. */
const UNFROZEN: Partial<Record<PackageManager, string[]>> = { pnpm: ["--no-frozen-lockfile"] };

export function isAvailable(program: string): boolean {
  return !spawn.sync(program, ["--version"], { stdio: "ignore" }).error;
}

export function requireManager(manager: PackageManager): void {
  if (isAvailable(manager)) return;
  throw new UserError(`${manager} is not installed. Install it, choose another with --pm, or pass --no-install.`);
}

/** Runs the install with its output shown. An interruption stops it and waits for it, so that the caller can tidy up. */
export async function install(root: string, manager: PackageManager): Promise<"done" | "failed" | "interrupted"> {
  const quiet = manager === "npm" ? ["--no-audit", "--no-fund"] : [];
  // From a member's own folder, Yarn 1 looks for its tarballs in the wrong place.
  const workspace = manager === "yarn" ? await findWorkspace(root) : undefined;
  const child = spawn(manager, ["install", ...quiet, ...(UNFROZEN[manager] ?? [])], {
    cwd: workspace?.root ?? root,
    stdio: ["ignore", "inherit", "inherit"],
    // Under NODE_ENV=production the development dependencies would be left out.
    env: { ...process.env, NODE_ENV: undefined, YARN_ENABLE_IMMUTABLE_INSTALLS: "false" },
  });
  let isInterrupted = false;
  const interrupt = (signal: NodeJS.Signals): void => {
    isInterrupted = true;
    child.kill(signal);
  };
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  try {
    const [code] = await once(child, "close");
    return isInterrupted ? "interrupted" : code === 0 ? "done" : "failed";
  } finally {
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
  }
}
