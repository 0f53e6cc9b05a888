import { mkdirSync, readdirSync, readFileSync, realpathSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { shortHash } from "../support/hash.ts";

/** No lock or port causes these. */
const MISTAKE_IN_CODE = /^(Reference|Syntax|Type)Error\b/m;

/** Holds a file for each dev on the project, named by its process id, with its MCP URL. */
function recordsOf(root: string): string {
  return join(tmpdir(), `mcp-app-dev-${shortHash(homedir() + realpathSync(root))}`);
}

function forget(file: string): void {
  try {
    rmSync(file);
    rmdirSync(dirname(file));
  } catch {
    // Another dev has its file there, or the system has cleared the folder.
  }
}

/** Lets other commands know of this dev, until it exits. */
export function recordRunningDev(root: string, url: string): void {
  try {
    const folder = recordsOf(root);
    const file = join(folder, String(process.pid));
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    rmSync(file, { force: true });
    writeFileSync(file, url, { flag: "wx" });
    process.once("exit", () => forget(file));
  } catch {
    // Only a hint in an error message is lost.
  }
}

function isAnotherProcess(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch {
    return false;
  }
}

function otherDev(root: string): { pid: string; url: string } | undefined {
  try {
    const folder = recordsOf(root);
    const pid = readdirSync(folder).find((name) => isAnotherProcess(Number(name)));
    return pid ? { pid, url: readFileSync(join(folder, pid), "utf8") } : undefined;
  } catch {
    return undefined;
  }
}

function usingDev(url: string): string {
  return [
    "Stop it, or use its server:",
    `  mcp-app check ${url}`,
    `  mcp-app call TOOL --url ${url} (screenshot takes --url too)`,
    `  startApp({ url: "${url}" }) in a test`,
  ].join("\n");
}

/** Lines to add to why the server didn't load, if a dev on this project may be to blame. Otherwise "". */
export function runningDevNote(root: string, failure: string, advice: (url: string) => string = usingDev): string {
  const dev = otherDev(root);
  if (!dev || MISTAKE_IN_CODE.test(failure)) return "";
  const cause = `mcp-app dev is running on this project (process ${dev.pid}), and may hold a lock or port that the server needs.`;
  return `\n${cause}\n${advice(dev.url)}`;
}
