// Starts a build away from the user's data: in a temporary folder that holds only what dist would, with a temporary
// home folder, and without `.env` or the secrets in our own environment.
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, copyFileSync, existsSync, mkdirSync, openSync, readFileSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { ErrorData, FromValidator } from "../../../dev/worker/build-validator.ts";
import { temporaryFolder } from "../../../project/scratch-folder.ts";
import { deadline } from "../../../protocol/deadline.ts";
import type { Inspection } from "../../../runtime/mcp/inspect.ts";
import { signalGroup, spawnTethered } from "../../../support/child-process.ts";
import { distPath } from "../../../support/package.ts";
import { installedFiles } from "../contents/installed.ts";
import { writeOutput } from "../output.ts";
import { SERVER_FILE } from "../server-bundle.ts";
import type { Deployable } from "../targets/target.ts";

const START_MS = deadline("buildStart", 30_000);
const MOST_OUTPUT = 1000;

/** What programs need in order to run at all. */
const INHERITED =
  /^(PATH|PATHEXT|SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|LANG|LC_ALL|TZ|NODE_ENV|NODE_EXTRA_CA_CERTS|(DY)?LD_LIBRARY_PATH)$/i;
const TEMPORARY_FOLDERS = ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP", "TMP"];

type Outcome = { inspection: Inspection; error?: undefined } | { inspection?: undefined; error: ErrorData };

export type StartResult = Outcome & {
  /** The first error that nothing caught. */
  uncaught?: ErrorData;
  /** The variables that the app read and found unset. "*" stands for a read of them all. */
  unsetVariables: string[];
  /** The paths that the app looked for and didn't find, relative to dist. */
  missingPaths: string[];
};

/** Create it early, as its process takes a while to start. It starts one build. */
export class IsolatedServer {
  readonly #top = temporaryFolder();
  readonly #log = join(this.#top, "output.log");
  /** Stands for dist. */
  readonly folder = join(this.#top, "app");
  /** Whether the user gave it variables, with --env-file. */
  readonly hasEnvFile: boolean;
  readonly #child: ChildProcess;
  readonly #exited: Promise<unknown[]>;

  constructor(variables?: Record<string, string>) {
    this.hasEnvFile = variables !== undefined;
    const home = join(this.#top, "home");
    for (const folder of [home, this.folder]) mkdirSync(folder);
    const env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
      ...Object.fromEntries(TEMPORARY_FOLDERS.map((name) => [name, home])),
      PWD: this.folder,
      ...variables,
    };
    const log = openSync(this.#log, "w");
    this.#child = spawnTethered(process.execPath, [distPath("worker/build-validator.js")], {
      cwd: this.folder,
      env,
      stdio: ["ignore", log, log, "ipc"],
    });
    closeSync(log);
    this.#exited = once(this.#child, "close");
  }

  /** Loads the build and asks what it serves. No tool is called. */
  async start(deployable: Deployable): Promise<StartResult> {
    this.#install(deployable);
    const unsetVariables: string[] = [];
    const paths = new Set<string>();
    let uncaught: ErrorData | undefined;
    let timer: NodeJS.Timeout | undefined;
    const outcome = await new Promise<Outcome>((resolve) => {
      const fail = (message: string): void => resolve({ error: { message: this.#withOutput(message), frames: [] } });
      timer = setTimeout(fail, START_MS, `It didn't finish loading in ${START_MS / 1000} s.`);
      void this.#exited.then(([code, signal]) => fail(`Its process ended with ${signal ?? `code ${code}`}.`));
      this.#child.on("message", (message: FromValidator) => {
        if (message.type === "unset-variable") unsetVariables.push(message.name);
        if (message.type === "read") paths.add(message.path);
        if (message.type === "uncaught") uncaught ??= message.error;
        if (message.type === "failed") resolve({ error: message.error });
        if (message.type === "inspected") resolve({ inspection: message.inspection });
      });
      this.#child.send(join(this.folder, SERVER_FILE), () => {});
    });
    clearTimeout(timer);
    const missingPaths = [...paths].filter((path) => !existsSync(path)).map((path) => relative(this.folder, path));
    return { ...outcome, uncaught, unsetVariables, missingPaths };
  }

  /** Kills the process, so that the app's shutdown handlers never run. */
  async dispose(): Promise<void> {
    signalGroup(this.#child, "SIGKILL");
    await this.#exited;
    rmSync(this.#top, { recursive: true, force: true, maxRetries: 3 });
  }

  /** Writes the build, with the packages that `npm install` would add. */
  #install({ bundle, files, packages }: Deployable): void {
    writeOutput(this.folder, ".", { ...files, ...bundle.files });
    for (const [path, source] of installedFiles(packages)) {
      mkdirSync(dirname(join(this.folder, path)), { recursive: true });
      copyFileSync(source, join(this.folder, path), constants.COPYFILE_FICLONE);
    }
  }

  /** With no error to show, the app's last output is the best clue. */
  #withOutput(message: string): string {
    return `${message}\n${readFileSync(this.#log, "utf8").slice(-MOST_OUTPUT)}`.trim();
  }
}
