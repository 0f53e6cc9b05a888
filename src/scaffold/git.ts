import { spawnSync } from "node:child_process";

/** Makes the folder a repository, unless it is in one. Returns false if git is missing or fails. */
export function initRepository(root: string): boolean {
  const git = (...args: string[]): boolean => spawnSync("git", args, { cwd: root, stdio: "ignore" }).status === 0;
  const isTracked = git("rev-parse", "--is-inside-work-tree") && !git("check-ignore", "--quiet", "package.json");
  return isTracked || git("init");
}
