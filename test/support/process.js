import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { repoRoot } from "./project.js";

export const mcpAppBin = join(repoRoot, "bin/mcp-app.js");
export const createBin = join(repoRoot, "bin/create-mcp-app.js");

const running = new Set();
export const stopPrograms = () => Promise.all([...running].map((started) => started.stop()));

/** Starts a program and collects what it prints. It is stopped when the test file ends, if not before. */
export function start(command, args, { cwd, env } = {}) {
  const child = spawn(command, args, {
    cwd,
    env: { ...process.env, NODE_ENV: undefined, NO_COLOR: "1", ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const started = {
    child,
    stdout: "",
    stderr: "",
    output: "",
    exited: once(child, "close").then(([code]) => {
      running.delete(started);
      return code;
    }),
    /** Waits for a match in the output after `from`, and shows the output if none comes. */
    async waitFor(pattern, from = 0) {
      const deadline = performance.now() + 60_000;
      for (;;) {
        const match = started.output.slice(from).match(pattern);
        if (match) return match;
        const isOver = !running.has(started) || performance.now() > deadline;
        if (isOver) throw new Error(`Waited for ${pattern} in:\n${started.output.slice(from)}`);
        await delay(10);
      }
    },
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return started.exited;
    },
  };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      started[stream] += text;
      started.output += text;
    });
  }
  running.add(started);
  return started;
}

export async function run(command, args, options) {
  const started = start(command, args, options);
  const code = await started.exited;
  return { code, stdout: started.stdout, stderr: started.stderr, output: started.output };
}

export const mcpApp = (args, options) => run(process.execPath, [mcpAppBin, ...args], options);

async function withAddress(started) {
  const [url, origin] = await started.waitFor(/(http:\/\/[\d.]+:\d+)\/mcp/);
  return Object.assign(started, { url, origin });
}

/** `mcp-app dev` on a free port. `url` is its MCP endpoint. */
export function startDev(cwd, args = [], env = {}) {
  const port = args.includes("--port") ? [] : ["--port", "0"];
  return withAddress(start(process.execPath, [mcpAppBin, "dev", "--no-open", ...port, ...args], { cwd, env }));
}

/** A built server on a free port. */
export function startBuilt(file, env = {}) {
  return withAddress(start(process.execPath, [file], { cwd: join(file, ".."), env: { PORT: "0", ...env } }));
}
