import { readEnv } from "../project/env.ts";
import type { ExternalServer } from "../project/project.ts";
import { findProjectRoot } from "../project/root.ts";
import type { Spare } from "./upstream/app/worker-pool.ts";
import { WorkerProcess } from "./upstream/app/worker-process.ts";

export interface DevOptions {
  root?: string;
  port?: number;
  host: string;
  open: boolean;
  live: boolean;
  stdio?: boolean;
  tunnel?: boolean;
  model?: string;
  /** The debugger's port. */
  inspect?: number;
  allowHost?: string[];
  header?: Record<string, string>;
  /** From --url and what follows --. */
  server?: ExternalServer;
}

function startSpare(root: string, { stdio }: DevOptions): Spare | undefined {
  try {
    const env = readEnv(root);
    return { env, worker: new WorkerProcess({ root, env, stdout: stdio ? 2 : 1 }) };
  } catch {
    // The session reports a bad .env, and waits for its fix.
    return undefined;
  }
}

export async function dev(options: DevOptions): Promise<void> {
  const root = findProjectRoot(options.root, { needsServer: !options.server });
  // The first worker takes longer to start than all the rest of dev, so it starts before that is even loaded.
  const spare = options.server ? undefined : startSpare(root, options);
  await (await import("./serve.ts")).serve(root, options, spare);
}
