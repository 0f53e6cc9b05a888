import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import picomatch from "picomatch";
import type { Project } from "../../../project/project.ts";
import { foldersUpFrom, isInPackage, isInside, shownPath } from "../../../support/paths.ts";
import { UserError } from "../../../support/user-error.ts";
import type { OwnCode } from "./own-code.ts";
import type { PathUse } from "./path-uses.ts";
import { hasDatabaseName, isEnvFile, whyPrivate } from "./private-files.ts";

/** The project's files that go into dist. Paths are absolute. */
export interface DataFiles {
  files: Set<string>;
  /** Folders that the app keeps its own data in, and expects to find. */
  emptyFolders: Set<string>;
  /** What the code names but the build leaves out, each with the reason. */
  withheld: Map<string, string>;
  /** Paths that the code names inside installed packages. */
  inPackages: string[];
  /** Paths that the code names where there is nothing. */
  missing: string[];
}

/** Code without any of these names no file, and is spared the parser. */
const MAY_NAME_FILES =
  /__metaAt|"(node:)?fs\b|\bcwd\(|["`](file:)?\.\.?\/|\.(db|sqlite3?|duckdb)["`]|(folder|dir|directory|path|file): /i;
const SOURCE_FILE = /\.[cm]?[jt]sx?$/;

const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();

/** `enters` is asked about each file and folder. A link is followed, but not round in a circle. */
function filesUnder(folder: string, enters: (path: string) => boolean, above: string[] = []): string[] {
  if (!isFolder(folder) || above.includes(realpathSync(folder))) return [];
  const paths = readdirSync(folder)
    .filter((name) => !["node_modules", ".git", ".DS_Store"].includes(name))
    .map((name) => join(folder, name))
    .filter((path) => existsSync(path) && (isFolder(path) || statSync(path).isFile()) && enters(path));
  return paths.flatMap((path) => (isFolder(path) ? filesUnder(path, enters, [...above, realpathSync(folder)]) : path));
}

function includedFiles({ root, include }: Project): string[] {
  return include.flatMap((written) => {
    const glob = shownPath(root, resolve(root, written.replaceAll("\\", "/"))) || "**";
    const isLiteral = existsSync(join(root, glob));
    const base = join(root, isLiteral ? glob : picomatch.scan(glob).base);
    const matches = picomatch([glob, `${glob}/**`], { dot: true });
    const found = isLiteral && !isFolder(base) ? [base] : filesUnder(base, (path) => path !== join(root, "dist"));
    const files = found.filter((file) => !isEnvFile(file) && (isLiteral || matches(shownPath(root, file))));
    if (files.length > 0 && isInside(root, base)) return files;
    let fault = "matches no file. Correct it, or remove it";
    if (isEnvFile(glob)) fault = "holds secrets, and is never shipped. Set real variables where the server runs";
    if (!isInside(root, base)) fault = "lies outside the project. Copy those files into it";
    throw new UserError(`"${written}" under "include" in mcp-app.config.ts ${fault}.`);
  });
}

class Collector {
  readonly found: DataFiles;
  readonly #root: string;
  readonly #sources: string[];
  /** The project, and the linked packages whose code is bundled with it. */
  readonly #homes: string[];
  readonly #written: string[];
  readonly #made: string[];

  constructor(project: Project, own: OwnCode, uses: PathUse[]) {
    const files = new Set(includedFiles(project));
    this.found = { files, emptyFolders: new Set(), withheld: new Map(), inPackages: [], missing: [] };
    this.#root = project.root;
    this.#sources = own.files;
    const linked = own.files.filter((file) => !isInside(project.root, file));
    const homeOf = (file: string): string =>
      foldersUpFrom(dirname(file)).find((folder) => existsSync(join(folder, "package.json"))) ?? dirname(file);
    this.#homes = [project.root, ...new Set(linked.map(homeOf))];
    this.#written = uses.filter((use) => use.isWritten).map(knownPart);
    this.#made = uses.filter((use) => use.isWritten && !use.isPartial).map(knownPart);
  }

  add(use: PathUse): void {
    const path = knownPart(use);
    if (isInPackage(path)) return void this.found.inPackages.push(path);
    if (!this.#homes.some((home) => isInside(home, path)) || isInside(join(this.#root, "dist"), path)) return;
    if (use.isWritten || hasDatabaseName(path)) this.#keepFolder(use.isPartial ? path : dirname(path));
    if (!existsSync(path)) return void this.found.missing.push(path);
    const isBundled = SOURCE_FILE.test(path) && this.#sources.includes(path);
    if (this.#homes.includes(path)) {
      if (!use.isWritten) this.found.withheld.set(path, "it is the whole project");
    } else if (isFolder(path)) {
      this.#addFolder(path, use);
    } else if (!isBundled && this.#admits(path)) {
      this.found.files.add(path);
    }
  }

  #addFolder(folder: string, { path, isPartial }: PathUse): void {
    if (!this.#admits(folder)) return;
    const ending = isPartial ? path.slice(path.lastIndexOf("*") + 1) : "";
    // Code that names its own folder is after what lies beside it.
    const holdsSources = this.#sources.some((file) => SOURCE_FILE.test(file) && isInside(folder, file));
    const isWanted = (file: string): boolean =>
      ending ? file.endsWith(ending) : !holdsSources || !SOURCE_FILE.test(file);
    const enters = (entry: string): boolean => (isFolder(entry) || isWanted(entry)) && this.#admits(entry);
    const files = filesUnder(folder, enters);
    for (const file of files) this.found.files.add(file);
    if (files.length === 0 && !holdsSources) this.#keepFolder(folder);
  }

  #admits(path: string): boolean {
    const isState = this.#written.includes(path) && !this.#sources.some((file) => file.startsWith(path + sep));
    const reason = whyPrivate(path) ?? (isState ? "the app writes to it" : undefined);
    if (reason && !this.found.files.has(path)) this.found.withheld.set(path, reason);
    return !reason;
  }

  #keepFolder(folder: string): void {
    // One that the app makes by itself needs no help.
    const isMade = this.#made.includes(folder);
    if (isFolder(folder) && !isMade && !this.#homes.includes(folder)) this.found.emptyFolders.add(folder);
  }
}

/** For a partial path, the folder that it is sure to lie in. */
function knownPart({ path, isPartial }: PathUse): string {
  return isPartial ? dirname(path.slice(0, path.indexOf("*") + 1)) : path;
}

/** What the config includes, and what the code is seen to read. */
export async function findDataFiles(project: Project, own: OwnCode): Promise<DataFiles> {
  const uses = MAY_NAME_FILES.test(own.code)
    ? (await import("./path-uses.ts")).findPathUses(own.code, project.root)
    : [];
  const collector = new Collector(project, own, uses);
  for (const use of uses) collector.add(use);
  return collector.found;
}
