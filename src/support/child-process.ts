import { type ChildProcess, type SpawnOptions, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import type { Socket } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import spawn from "cross-spawn";
import { deadline } from "../protocol/deadline.ts";

const IS_WINDOWS = process.platform === "win32";
const POLL_MS = 5;

/** How long a server gets to shut down before it is killed. */
export const SHUTDOWN_SECONDS: number = Math.ceil(deadline("shutdown", 15_000) / 1000);

/** `read` returns when its pipe closes, which the system does however we end. */
const WATCHDOG = `read -r _
kill -s TERM -- "-$1" || exit
seconds=0
while [ $((seconds += 1)) -le ${SHUTDOWN_SECONDS} ]; do
  command -p sleep 1
  kill -s 0 -- "-$1" || exit
done
kill -s KILL -- "-$1"`;

const stops = new WeakMap<ChildProcess, Promise<boolean>>();

/** Makes a child the leader of a process group, which then holds all that it starts. Ctrl-C doesn't reach it. */
export const OWN_GROUP: Pick<SpawnOptions, "detached"> = { detached: !IS_WINDOWS };

/**
 * Ends the group of a child that was started with `OWN_GROUP` when this process ends, even by SIGKILL, or when the
 * child does. On Windows, Node's job object ends the child with us, but not the programs that the child has started.
 */
export function tether(child: ChildProcess): void {
  if (IS_WINDOWS || child.pid === undefined) return;
  const watchdog = spawn("/bin/sh", ["-c", WATCHDOG, "mcp-app-watchdog", String(child.pid)], {
    ...OWN_GROUP,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // Without a shell, only an orderly exit can be followed.
  watchdog.once("error", () => process.once("exit", () => signalGroup(child, "SIGTERM")));
  watchdog.unref();
  const pipe = watchdog.stdin as Socket | null;
  pipe?.unref();
  child.once("exit", async () => {
    // Under `npm start` the child exits first. A second SIGTERM would end a handler that was registered with `once`.
    await stops.get(child);
    pipe?.destroy();
  });
}

/** Starts a program that doesn't outlive this process, and neither does what it starts. See `tether`. */
export function spawnTethered(command: string, args: string[], options: SpawnOptions = {}): ChildProcess {
  const child = spawn(command, args, { ...options, ...OWN_GROUP });
  tether(child);
  return child;
}

/** Signals a child that was started with `OWN_GROUP`, and all that it has started. Windows can only force them to end. */
export function signalGroup(child: ChildProcess, signal: "SIGTERM" | "SIGKILL"): void {
  const { pid } = child;
  if (pid === undefined) return;
  if (IS_WINDOWS) {
    const { status } = spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"], { windowsHide: true });
    // Where taskkill is missing or fails, at least the child itself ends.
    if (status !== 0) child.kill();
    return;
  }
  try {
    process.kill(-pid, signal);
  } catch {
    // The whole group has ended already.
  }
}

function hasExited(child: ChildProcess): boolean {
  return child.exitCode !== null || child.signalCode !== null;
}

/** Linux only. In a container with no init, an orphan that has exited stays in its group as a zombie. */
function isRunningInGroup(pid: string, group: number): boolean {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const [state, , ownGroup] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return Number(ownGroup) === group && state !== "Z";
  } catch {
    return false;
  }
}

function isGroupAlive(child: ChildProcess): boolean {
  const { pid } = child;
  if (pid === undefined) return false;
  if (!hasExited(child)) return true;
  if (IS_WINDOWS) return false;
  try {
    process.kill(-pid, 0);
  } catch {
    return false;
  }
  if (process.platform !== "linux") return true;
  return readdirSync("/proc").some((entry) => /^\d+$/.test(entry) && isRunningInGroup(entry, pid));
}

async function terminateGroup(child: ChildProcess): Promise<boolean> {
  if (!isGroupAlive(child)) return false;
  signalGroup(child, "SIGTERM");
  const killAt = performance.now() + SHUTDOWN_SECONDS * 1000;
  while (performance.now() < killAt) {
    if (!isGroupAlive(child)) return false;
    await delay(POLL_MS);
  }
  signalGroup(child, "SIGKILL");
  if (!hasExited(child)) await once(child, "exit");
  return true;
}

/**
 * Sends a child's group one SIGTERM, and kills it at the deadline. Resolves with whether it had to be killed. It waits
 * for the whole group: `npm start` or `go run` may be gone while the server that it started still holds its port.
 */
export function stopGroup(child: ChildProcess): Promise<boolean> {
  const stop = stops.get(child) ?? terminateGroup(child);
  stops.set(child, stop);
  return stop;
}
