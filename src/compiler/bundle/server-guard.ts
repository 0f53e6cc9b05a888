import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Project } from "../../project/project.ts";
import { isInPackage, isInside, shownPath } from "../../support/paths.ts";

export const SERVER_PACKAGES =
  /^(create-mcp-app\/server$|@modelcontextprotocol\/(server|node|express|sdk\/server|ext-apps\/server)($|\/))/;
const SECRETS_NAME = /\.env(rc)?$|^\.(env\.|dev\.vars|npmrc$)/i;

/** Why something may not go into a widget. */
export interface InputError {
  cause: string;
  fix: string;
}

export function serverCodeError({ root, entry }: Project, what: string): InputError {
  const shared = shownPath(root, join(dirname(entry), "shared"));
  return {
    cause: `A widget cannot import ${what}: it is server code, and would be published in the widget's HTML.`,
    fix: `For types, write "import type". Keep files that both sides use in ${shared}/ or in the widget folder.`,
  };
}

function secretsError(what: string): InputError {
  return {
    cause: `A widget cannot import ${what}: it holds secrets, and would be published in the widget's HTML.`,
    fix: "Give a value that anyone may see a name such as PUBLIC_TITLE in .env, and read import.meta.env.PUBLIC_TITLE.",
  };
}

const asWritten = (path: string): string => path;
const realPath = (path: string): string => (existsSync(path) ? realpathSync.native(path) : path);

/** Server code is the entry and all in its folder, but for `shared/` and the widgets. */
function checkServerFile(project: Project, path: string, locate: (path: string) => string): InputError | undefined {
  const { root, entry, widgetFolder, server } = project;
  const file = locate(path);
  const label = shownPath(locate(root), file);
  if (SECRETS_NAME.test(basename(file))) return secretsError(label);
  if (isInPackage(label)) return undefined;
  if (file === locate(join(root, ".env"))) return secretsError(label);

  const entries = [entry, ...(server?.command ?? []).map((word) => resolve(root, word))];
  if (entries.map(locate).includes(file)) return serverCodeError(project, label);
  const folder = dirname(entry);
  const isIn = (place: string): boolean => isInside(locate(place), file);
  const isOpen = locate(folder) === locate(root) || isIn(widgetFolder) || isIn(join(folder, "shared"));
  return isIn(folder) && !isOpen ? serverCodeError(project, label) : undefined;
}

/** A file is the server's if either the path that names it or the place where it really lies says so. */
export function serverFileError(project: Project, path: string): InputError | undefined {
  return checkServerFile(project, path, asWritten) ?? checkServerFile(project, path, realPath);
}
