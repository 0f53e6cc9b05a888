// Starts the build's real output away from the project, with only the packages that its package.json names.
import { constants, copyFileSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { sourcePosition } from "../../dev/upstream/app/stacks.ts";
import { WorkerProcess } from "../../dev/upstream/app/worker-process.ts";
import { temporaryFolder } from "../../project/cache.ts";
import { readEnv } from "../../project/env.ts";
import type { Inspection } from "../../runtime/mcp/inspect.ts";
import { distPath } from "../../support/package.ts";
import { isInside } from "../../support/paths.ts";
import { installedFiles } from "./contents/installed.ts";
import { writeOutput } from "./output.ts";
import { SERVER_FILE, type ServerBundle } from "./server-bundle.ts";
import type { Deployable } from "./targets/target.ts";

export const LOAD_SECONDS = 30;

export type Trial =
  | { outcome: "started"; inspection: Inspection /** An error that nothing caught. */; thrown?: string }
  | { outcome: "failed"; cause: string };

async function startIn(worker: WorkerProcess, file: string, projectUrl?: string): Promise<Trial> {
  let thrown: string | undefined;
  let late: string | undefined;
  worker.on("message", (message) => {
    if (message.type === "event" && message.event.type === "error") thrown ??= String(message.event.error);
  });
  const deadline = setTimeout(() => {
    late = `It didn't finish loading in ${LOAD_SECONDS} s.`;
    worker.kill();
  }, LOAD_SECONDS * 1000);
  const answer = await worker.ask({ type: "try-build", file, projectUrl }, "tried-build");
  clearTimeout(deadline);
  if (!answer) return { outcome: "failed", cause: [late ?? (await worker.exited), thrown ?? ""].join("\n").trim() };
  if ("cause" in answer) return { outcome: "failed", cause: answer.cause };
  return { outcome: "started", inspection: answer.inspection, thrown };
}

/** An empty folder, and a process that waits in it. Make it early, as the process takes a while to start. */
export class ProvingGround {
  readonly #root: string;
  readonly #top = temporaryFolder();
  readonly #folder = join(this.#top, "app");
  #worker: WorkerProcess;

  constructor(root: string) {
    this.#root = root;
    mkdirSync(this.#folder);
    this.#worker = this.#workerIn(this.#folder);
  }

  startAlone({ bundle, files, packages }: Deployable): Promise<Trial> {
    writeOutput(this.#folder, ".", { ...files, ...bundle.files });
    for (const [path, source] of installedFiles(packages)) {
      mkdirSync(dirname(join(this.#folder, path)), { recursive: true });
      copyFileSync(source, join(this.#folder, path), constants.COPYFILE_FICLONE);
    }
    return startIn(this.#worker, join(this.#folder, SERVER_FILE));
  }

  /** The same output, with the project's own data, as `npm start` would run it. */
  startInProject(): Promise<Trial> {
    this.#worker.kill();
    this.#worker = this.#workerIn(this.#root);
    return startIn(this.#worker, join(this.#folder, SERVER_FILE), pathToFileURL(`${this.#root}/`).href);
  }

  /** An error's text as it concerns the user: with source lines, and without frames of ours. `maps` has source maps. */
  explain(text: string, maps: ServerBundle["files"]): string {
    const folderUrl = pathToFileURL(this.#folder).href;
    const lines = text.split("\n").flatMap((line) => {
      if (!/^\s+at /.test(line)) return line;
      const [, file, row, column] = /\/(server[\w-]*\.mjs):(\d+):(\d+)/.exec(line) ?? [];
      const map = maps[`${file}.map`];
      const place = map && sourcePosition(map, Number(row), Number(column), this.#root, join(this.#root, "dist"));
      const isTheirs =
        place && !isInside(distPath(), join(this.#root, place)) && !place.includes("@modelcontextprotocol");
      return [...(isTheirs ? [`    at ${place}`] : []), ...(line.endsWith("{") ? ["{"] : [])];
    });
    return lines.join("\n").replaceAll(folderUrl, "dist").replaceAll(this.#folder, "dist").trim();
  }

  async dispose(): Promise<void> {
    this.#worker.kill();
    await this.#worker.exited;
    rmSync(this.#top, { recursive: true, force: true, maxRetries: 3 });
  }

  #workerIn(folder: string): WorkerProcess {
    // Package managers set these, and each would lead back to the project.
    const env = { ...readEnv(this.#root), NODE_PATH: "", PWD: folder, INIT_CWD: folder };
    return new WorkerProcess({ program: "prover", root: folder, env, stdout: "ignore" });
  }
}
