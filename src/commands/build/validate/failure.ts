// Tells a fault in the build from an app that may only lack its variables.
import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { ErrorData } from "../../../dev/worker/build-validator.ts";
import { readEnv } from "../../../project/env.ts";
import { GitIgnore } from "../../../project/git-ignore.ts";
import type { Project } from "../../../project/project.ts";
import { runningDevNote } from "../../../project/running-dev.ts";
import { includeAdvice, isEnvFile } from "../../../project/shipped-files.ts";
import { isInPackage, isInside, shownPath } from "../../../support/paths.ts";
import type { IsolatedServer, StartResult } from "./isolated-server.ts";

export interface Diagnosis {
  /** False if the app may start once it has its variables. */
  isFault: boolean;
  advice: string;
}

const MOST_NAMED = 5;
const NO_VALIDATE = "If it cannot start on this machine, build with --no-validate.";
const DIST_ONLY = "It was started with only what dist holds.";
const ADD_FILE_OR_PACKAGE = `${DIST_ONLY} Add a missing file to "include" in mcp-app.config.ts, or a package that needs its own files to "external".`;
const ADD_PACKAGE = `${DIST_ONLY} If it loads a package by a computed name, add that to "external" in mcp-app.config.ts.`;

const withCauses = (error: ErrorData): ErrorData[] => [error, ...(error.cause ? withCauses(error.cause) : [])];

/** The variables that the app read, and that the user has set but the build kept from it. */
export function withheldVariables({ root }: Project, { unsetVariables }: StartResult): string[] {
  const own = { ...readEnv(root), ...process.env };
  return unsetVariables.filter((name) => Object.hasOwn(own, name));
}

/** Names --env-file, if the app went without a variable. */
export function variablesAdvice(project: Project, server: IsolatedServer, result: StartResult): string[] {
  if (server.hasEnvFile || result.unsetVariables.length === 0) return [];
  const withheld = withheldVariables(project, result);
  const names = (withheld.length > 0 ? withheld : result.unsetVariables).filter((name) => name !== "*");
  const read = names.length > 0 ? `, and it read ${names.slice(0, MOST_NAMED).join(", ")}` : "";
  return [
    `The build gives the app neither .env nor your environment${read}. To give it variables, build with --env-file FILE. Its start-up code, such as a migration, then runs with them.`,
  ];
}

/** Advice on the project's files that the app looked for in dist. `notFound` is the one that its error names. */
function unshippedAdvice(project: Project, { missingPaths }: StartResult, notFound?: string): string | undefined {
  const { root } = project;
  const git = new GitIgnore();
  const isUnshipped = (path: string): boolean =>
    isInside(root, path) && existsSync(path) && !isEnvFile(path) && !isInPackage(path);
  if (notFound && isUnshipped(notFound) && git.ignores(notFound)) {
    return `${shownPath(root, notFound)} is not in dist, as git ignores it. If it is a secret or live data, provide it where the server runs, and build with --no-validate. ${includeAdvice(project, notFound)}`;
  }
  // A library may look for a file first, and then throw an error that names no path.
  const looked = notFound ? [notFound] : missingPaths.map((path) => join(root, path));
  const paths = looked.filter((path) => isUnshipped(path) && !git.ignores(path));
  if (paths.length === 0) return undefined;
  const names = paths.map((path) => shownPath(root, path)).join(", ");
  return `It looked for ${names}, which dist doesn't hold. ${includeAdvice(project, ...paths)}\nIf it needs a whole folder, such as one of migrations, include the folder instead.`;
}

export function diagnose(project: Project, server: IsolatedServer, result: StartResult, error: ErrorData): Diagnosis {
  const variables = variablesAdvice(project, server, result);
  const fault = (...advice: string[]): Diagnosis => ({ isFault: true, advice: advice.join("\n") });
  const errors = withCauses(error);
  if (error.missingExport || error.name === "ReferenceError") return fault();
  if (error.name === "SetupError") return fault(...variables);
  if (errors.some(({ code }) => code?.endsWith("MODULE_NOT_FOUND"))) return fault(ADD_PACKAGE, NO_VALIDATE);

  const path = errors.find(({ code }) => code === "ENOENT")?.path;
  if (path && isEnvFile(path)) {
    const advice =
      "No .env file ships. Let the app start without one, and give the build variables with --env-file FILE.";
    return { isFault: false, advice };
  }
  const notFound = path && join(project.root, relative(server.folder, resolve(server.folder, path)));
  const unshipped = unshippedAdvice(project, result, notFound);
  if (unshipped) return fault(unshipped, ...variables);
  if (path) return fault(ADD_FILE_OR_PACKAGE, ...variables, NO_VALIDATE);
  if (variables.length > 0) return { isFault: false, advice: variables.join("\n") };

  const dev = runningDevNote(project.root, error.name ?? "", () => "Stop it, or build with --no-validate.").trim();
  if (errors.some(({ code }) => code === "EADDRINUSE"))
    return fault(dev || "Another program holds a port that it needs. Stop that, or build with --no-validate.");
  return fault(ADD_FILE_OR_PACKAGE, dev || NO_VALIDATE);
}
