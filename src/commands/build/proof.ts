import type { Project } from "../../project/project.ts";
import { UserError } from "../../support/user-error.ts";
import type { DataFiles } from "./contents/data-files.ts";
import type { ProvingGround, Trial } from "./proving-ground.ts";
import type { ServerBundle } from "./server-bundle.ts";
import type { Deployable } from "./targets/target.ts";
import { devNote, judgeFindings, WAY_OUT } from "./validate.ts";

export interface Subject {
  project: Project;
  deployable: Deployable;
  data: DataFiles;
  /** Bundles again with source maps, which only a failure is worth the time of. */
  withMaps(): Promise<ServerBundle>;
}

const MISSING_PACKAGE = /MODULE_NOT_FOUND|Cannot find (module|package)|unable to determine transport/;
const MISSING_FILE = /ENOENT|no such file|can't find/i;
const IN_USE = /EADDRINUSE|SQLITE_BUSY|database is locked|could not set lock|LEVEL_LOCKED|EBUSY/i;
const OWN_DATA = /database|sqlite|\.env'/i;

function adviceFor(cause: string): string {
  if (IN_USE.test(cause))
    return "Another program holds a port or a lock that it needs. Stop that, or build with --no-validate.";
  if (MISSING_PACKAGE.test(cause))
    return `It was started with only what dist holds. If it loads a package by a computed name, add that to "external" in mcp-app.config.ts.\n${WAY_OUT}`;
  if (MISSING_FILE.test(cause))
    return `It was started with only what dist holds. Add a missing file to "include" in mcp-app.config.ts, or the package that reads it to "external".\n${WAY_OUT}`;
  return /^\w*Error|^It didn't/.test(cause) ? WAY_OUT : "";
}

/** Whether it may lack only what a build never ships, and the place where it runs must give it. */
function mayLackOwnData(cause: string, { withheld }: DataFiles): boolean {
  return !MISSING_PACKAGE.test(cause) && !IN_USE.test(cause) && (withheld.size > 0 || OWN_DATA.test(cause));
}

/** Starts the output and lists its tools. Says what that has shown, or throws if it doesn't start or has mistakes. */
export async function prove(ground: ProvingGround, { project, deployable, data, withMaps }: Subject): Promise<string> {
  const platformModule = deployable.bundle.imports.find((name) => name.startsWith("cloudflare:"));
  if (platformModule) return `Not proved: it imports ${platformModule}, so it cannot be started here.`;

  const explain = async (text: string): Promise<string> => ground.explain(text, (await withMaps()).files);
  const alone = await ground.startAlone(deployable);
  const triesProject = alone.outcome === "failed" && mayLackOwnData(alone.cause, data);
  const trial: Trial = triesProject ? await ground.startInProject() : alone;
  if (trial.outcome === "failed") {
    const cause = await explain(trial.cause);
    const advice = (IN_USE.test(cause) && devNote(project, cause)) || `\n${adviceFor(cause)}`;
    throw new UserError(`The server doesn't start: ${cause}${advice}`.trim());
  }
  judgeFindings(project, trial.inspection);
  if (trial.thrown) {
    const advice = IN_USE.test(trial.thrown) ? devNote(project, trial.thrown) : "";
    console.warn(`Warning: as it started, nothing caught this: ${await explain(trial.thrown)}${advice}`);
  }

  if (alone.outcome === "failed")
    return `Not proved: it starts in this project, but not from dist alone. Where it runs, give it what it lacks:\n${await explain(alone.cause)}`;
  const count = JSON.parse(trial.inspection.lists.tools).length;
  return `It started from a copy of dist alone, and listed ${count} ${count === 1 ? "tool" : "tools"}. No tool was called.`;
}
