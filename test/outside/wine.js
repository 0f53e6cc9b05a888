// Runs Windows Node under Wine. scripts/install-outside.sh puts both in place.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { start } from "../support/process.js";
import { repoRoot, scratchFolder } from "../support/project.js";

const nodeFolder = join(repoRoot, ".cache/windows-node");
const prefix = join(repoRoot, ".cache/wine");
const preload = `Z:${join(import.meta.dirname, "wine-preload.cjs")}`;

/** Node can't use a Linux pipe as a standard stream under Wine. So it prints to a file, which tail follows. */
const THROUGH_A_FILE = `
  : >"$0/in" >"$0/out"
  tail -n +1 -f -s 0.1 --pid=$$ "$0/out" &
  exec wine "$@" <"$0/in" >>"$0/out" 2>&1`;

export const windowsPath = (path) => `Z:${path.replaceAll("/", "\\")}`;

/** Starts node.exe, as `start` does a program of this system. SIGINT reaches it as Ctrl+C. */
export function startWindowsNode(args, { cwd, env } = {}) {
  if (!existsSync(prefix)) throw new Error("Wine is not set up. Run scripts/install-outside.sh.");
  const folder = windowsPath(realpathSync(nodeFolder));
  const wine = { WINEPREFIX: realpathSync(prefix), WINEPATH: folder, WINEDEBUG: "-all", LC_ALL: "C.UTF-8" };
  const command = ["-c", THROUGH_A_FILE, scratchFolder(), `${folder}\\node.exe`, ...args];
  return start("bash", command, { cwd, env: { ...wine, NODE_OPTIONS: `--require "${preload}"`, ...env } });
}

/**
 * Wine shuts its server and services down soon after the last program ends, and a program that starts meanwhile can
 * fail. An idle program keeps them up until the test file ends.
 */
export async function keepWineRunning() {
  await startWindowsNode(["-e", "console.log('ready'); setInterval(() => {}, 1e6)"]).waitFor(/ready/);
}

/** The command lines of the running Windows programs that mention a text. Linux sees each as a process of its own. */
export function windowsProcesses(text) {
  const lines = execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" }).split("\n");
  return lines.filter((line) => line.includes(".exe") && line.includes(text));
}

/** The folders that our commands have made among Windows' temporary files. */
export function scratchFolders() {
  const names = readdirSync(join(prefix, "drive_c/users", userInfo().username, "Temp"));
  return names.filter((name) => name.startsWith("mcp-app-run-"));
}
