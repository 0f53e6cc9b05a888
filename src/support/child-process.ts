import { type ChildProcess, type SpawnOptions, spawnSync } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import spawn from "cross-spawn";

const IS_WINDOWS = process.platform === "win32";
const GRACE_SECONDS = 2;
const LOOK_MS = 5;

/** `read` returns when its pipe closes, which the system does however we end. */
const WATCHDOG = `read -r _
kill -s TERM -- "-$1" || exit
command -p sleep ${GRACE_SECONDS}
kill -s KILL -- "-$1"`;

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
  child.once("exit", () => pipe?.destroy());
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

function isGroupAlive(child: ChildProcess): boolean {
  if (child.pid === undefined) return false;
  if (IS_WINDOWS) return child.exitCode === null && child.signalCode === null;
  try {
    return process.kill(-child.pid, 0);
  } catch {
    return false;
  }
}

/**
 * Asks a child's group to end, and insists after a while. It waits for the whole group: `npm start` or `go run` may be
 * gone while the server that it started still holds its port.
 */
export async function stopGroup(child: ChildProcess): Promise<void> {
  if (!isGroupAlive(child)) return;
  signalGroup(child, "SIGTERM");
  const deadline = performance.now() + GRACE_SECONDS * 1000;
  while (isGroupAlive(child) && performance.now() < deadline) await delay(LOOK_MS);
  if (isGroupAlive(child)) signalGroup(child, "SIGKILL");
  if (child.exitCode === null && child.signalCode === null) await once(child, "exit");
}
