import { resolve } from "node:path";
import picomatch from "picomatch";
import type { Project } from "../../project/project.ts";
import { isInside } from "../../support/paths.ts";

export const SCRIPT_FILE = /\.[cm]?[jt]sx?$/i;
export const CODE_FILE = /\.([cm]?[jt]sx?|py|go|rs|rb|php|java|kt|scala|cs|fs|swift|exs?|c|cc|cpp|h|lua|dart)$/i;

/** Where builds usually write. */
export const OUTPUT_FOLDERS = ["dist", "build"];

/** The folders that are watched only for an external server, which may serve or run what its build puts there. */
export function outputFolders({ root, server }: Project): string[] {
  if (!server) return [];
  const named = (server.watch ?? []).filter((glob) => !glob.startsWith("!")).map((glob) => picomatch.scan(glob).base);
  return [...OUTPUT_FOLDERS, ...named].map((folder) => resolve(root, folder)).filter((path) => isInside(root, path));
}
