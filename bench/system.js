import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { ask } from "./mcp.js";
import { env } from "./workspace.js";

const START_DEADLINE_MS = 60_000;

export function diskBytes(path) {
  return Number.parseInt(execFileSync("du", ["-sk", path], { encoding: "utf8" }), 10) * 1024;
}

/** Resident memory of a process and all its descendants. */
export function treeBytes(pid) {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" });
  const rows = table
    .trim()
    .split("\n")
    .map((row) => row.trim().split(/\s+/).map(Number));
  const sum = (id) =>
    rows.reduce((total, [own, parent, size]) => total + (own === id ? size * 1024 : parent === id ? sum(own) : 0), 0);
  return sum(pid);
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}

const children = new Set();
process.on("exit", () => {
  for (const child of children) child.kill();
});

/** Starts a server, and waits for its first `tools/list` to name the tool. `ms` is how long that took. */
export async function startServer(root, argsFor) {
  const port = await freePort();
  const started = performance.now();
  const child = spawn(process.execPath, argsFor(port), { cwd: root, env: { ...env, PORT: port }, stdio: "ignore" });
  children.add(child);
  const exited = once(child, "exit").then(() => children.delete(child));
  const origin = `http://127.0.0.1:${port}`;
  const isReady = ({ tools }) => tools.some(({ name }) => name === "pick_contact");
  while (!(await ask(origin, "tools/list").then(isReady, () => false))) {
    if (child.exitCode !== null || performance.now() - started > START_DEADLINE_MS)
      throw new Error(`${argsFor(port).join(" ")} didn't start in ${root}.`);
    await delay(5);
  }
  return { origin, pid: child.pid, ms: performance.now() - started, stop: () => child.kill() && exited };
}

export function timeCommand(root, args) {
  const started = performance.now();
  execFileSync(process.execPath, args, { cwd: root, env, stdio: "pipe" });
  return performance.now() - started;
}
