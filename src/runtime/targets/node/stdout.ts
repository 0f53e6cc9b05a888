import { spawn } from "node:child_process";
import { Socket } from "node:net";
import { Writable } from "node:stream";

const CHILD_FLAG = "--protocol-on-fd-3";

/** Sends writes to `process.stdout` to stderr, and returns a stream to the real stdout. */
export function redirectStdout(): Writable {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  return new Writable({ write: (chunk, _encoding, done) => void write(chunk, done) });
}

function runAsChild(): Promise<never> {
  const args = [...process.execArgv, ...process.argv.slice(1), CHILD_FLAG];
  const child = spawn(process.execPath, args, { stdio: [0, 2, 2, "pipe"] });
  child.stdio[3]?.pipe(process.stdout);
  process.stdout.on("error", () => child.kill());
  for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => child.kill(signal));
  return new Promise(() => child.on("close", (code) => process.stdout.write("", () => process.exit(code ?? 1))));
}

/**
 * Returns a stream to the client that nothing else can write to. Patching `process.stdout` would miss loggers that
 * write to descriptor 1 and programs that inherit it, so the server runs in a child whose stdout is our stderr.
 */
export async function claimStdout(): Promise<Writable> {
  if (process.argv.includes(CHILD_FLAG)) return new Socket({ fd: 3, readable: false });
  // Electron, which runs desktop bundles, cannot start its own executable as Node.
  return process.versions.electron ? redirectStdout() : runAsChild();
}
