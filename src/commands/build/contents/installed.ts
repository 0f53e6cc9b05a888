import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { readJson } from "../../../support/json-file.ts";
import { foldersUpFrom, packageNamed } from "../../../support/paths.ts";

type Versions = Record<string, string>;

export interface Manifest extends Record<string, unknown> {
  name?: string;
  version?: string;
  dependencies?: Versions;
  devDependencies?: Versions;
  optionalDependencies?: Versions;
  peerDependencies?: Versions;
  peerDependenciesMeta?: Record<string, { optional?: boolean }>;
}

/** The real folder of each package, by its name. */
export type Packages = Map<string, string>;

export function manifestIn(folder: string): Manifest {
  const file = join(folder, "package.json");
  return existsSync(file) ? (readJson(file, file) as Manifest) : {};
}

/** The package that a file lies in. */
export function packageHolding(file: string): string | undefined {
  const [, ...inside] = file.replaceAll("\\", "/").split(/(?:^|\/)node_modules\//);
  return inside.length > 0 ? packageNamed(inside.at(-1) ?? "") : undefined;
}

export function findPackage(name: string, from: string): string | undefined {
  const folder = foldersUpFrom(from)
    .map((above) => join(above, "node_modules", name))
    .find(existsSync);
  return folder && realpathSync(folder);
}

function needsOf(folder: string): string[] {
  const { dependencies, optionalDependencies, peerDependencies = {}, peerDependenciesMeta } = manifestIn(folder);
  const peers = Object.keys(peerDependencies).filter((name) => !peerDependenciesMeta?.[name]?.optional);
  return [...Object.keys({ ...dependencies, ...optionalDependencies }), ...peers];
}

function filesOf(folder: string, route = ""): string[] {
  return readdirSync(join(folder, route)).flatMap((name) => {
    const path = route ? `${route}/${name}` : name;
    const kind = statSync(join(folder, path), { throwIfNoEntry: false });
    if (kind?.isDirectory()) return ["node_modules", ".git"].includes(name) ? [] : filesOf(folder, path);
    return kind?.isFile() ? path : [];
  });
}

/** What an install of just these packages would give: the project's copy of each file, by its path from dist. */
export function installedFiles(packages: Packages): Map<string, string> {
  const places = new Map([...packages].map(([name, folder]) => [`node_modules/${name}`, folder]));
  // A Map's loop also visits what is added on the way.
  for (const [place, folder] of places) {
    for (const name of needsOf(folder)) {
      const needed = findPackage(name, folder);
      const steps = place.split("/node_modules/");
      const nested = steps.map((_, end) => `${steps.slice(0, end + 1).join("/node_modules/")}/node_modules/${name}`);
      const nearest = [`node_modules/${name}`, ...nested].findLast((candidate) => places.has(candidate));
      if (!needed || (nearest && places.get(nearest) === needed)) continue;
      places.set(nearest ? `${place}/node_modules/${name}` : `node_modules/${name}`, needed);
    }
  }
  const files = [...places].flatMap(([place, folder]) =>
    filesOf(folder).map((file): [string, string] => [`${place}/${file}`, join(folder, file)]),
  );
  return new Map(files);
}

/** Whether the package, or any that it needs, comes with compiled code. */
export function hasNativeModule(name: string, folder: string): boolean {
  return [...installedFiles(new Map([[name, folder]])).keys()].some((path) => /\.node$|\/binding\.gyp$/.test(path));
}
