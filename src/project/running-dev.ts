import { mkdirSync, readdirSync, readFileSync, realpathSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { shortHash } from "../support/hash.ts";
import { homePath } from "../support/home.ts";

/** Where a running dev answers other commands. */
export const PROJECT_API_PATH = "/__workbench/project";

/** No lock or port causes these. */
const CODE_ERROR = /^(Reference|Syntax|Type)Error\b/m;

export interface RunningDev {
  pid: number;
  origin: string;
  token: string;
}

/** Holds a file for each dev on the project. Not in TMPDIR, which differs for a dev that a desktop host starts. */
function recordsOf(root: string): string {
  return homePath("running", shortHash(realpathSync(root)));
}

function removeRecord(file: string): void {
  try {
    rmSync(file);
    rmdirSync(dirname(file));
  } catch {
    // Another dev has its file there.
  }
}

/** Lets other commands find this dev, until it exits. Throws if the home folder can't be written. */
export function recordRunningDev(root: string, dev: Omit<RunningDev, "pid">): void {
  const file = join(recordsOf(root), `${process.pid}.json`);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, JSON.stringify({ ...dev, pid: process.pid }), { mode: 0o600 });
  process.once("exit", () => removeRecord(file));
}

function readRecord(file: string): RunningDev[] {
  try {
    const dev: RunningDev = JSON.parse(readFileSync(file, "utf8"));
    // Signal 0 only asks whether the process exists.
    return dev.pid !== process.pid && process.kill(dev.pid, 0) ? [dev] : [];
  } catch {
    return [];
  }
}

/** The devs on this project, other than this process. */
export function runningDevs(root: string): RunningDev[] {
  try {
    const folder = recordsOf(root);
    return readdirSync(folder).flatMap((name) => readRecord(join(folder, name)));
  } catch {
    return [];
  }
}

const usingDev = (url: string): string => `Stop it, or use its server: startApp({ url: "${url}" }) in a test.`;

/** Lines to add to why the server didn't load, if a dev on this project may be the cause. Otherwise "". */
export function runningDevNote(root: string, failure: string, advice: (url: string) => string = usingDev): string {
  const [dev] = runningDevs(root);
  if (!dev || CODE_ERROR.test(failure)) return "";
  const cause = `mcp-app dev is running on this project (process ${dev.pid}), and may hold a lock or port that the server needs.`;
  return `\n${cause}\n${advice(`${dev.origin}/mcp`)}`;
}
