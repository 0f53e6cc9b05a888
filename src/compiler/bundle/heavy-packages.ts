import { resolve } from "node:path";
import type { Metafile, Plugin } from "esbuild";
import type { Project } from "../../project/project.ts";
import { MODULES_GLOBAL } from "../../protocol/dev-marks.ts";
import { esbuild } from "../../support/esbuild.ts";
import { isInPackage } from "../../support/paths.ts";
import { browserOptions } from "../compilation.ts";
import { importLibraries, librariesUsed, libraryElement, SHARED_LIBRARIES } from "./libraries.ts";

/** Below this, bundling a widget's packages again on each save costs less than it is worth avoiding. */
const HEAVY_BYTES = 300_000;
const [FACADE, EXPORTS] = ["heavy-package", "heavy-exports"];

interface Entry {
  file: string;
  isEsm: boolean;
}

/** Our widget layer is small, and stays in the bundle. A stylesheet is no module that could be doubled. */
const isPackageCode = (path: string): boolean =>
  isInPackage(path) && !/node_modules\/create-mcp-app\/|\.css$/.test(path);

/** What the widget's own files import from packages, if all of that can move out of the bundle together. */
function movableEntries({ inputs }: Metafile): Map<string, Entry> | undefined {
  const packaged = Object.entries(inputs).filter(([path]) => isPackageCode(path));
  const isPlain = packaged.every(
    ([path, { imports }]) => /\.([cm]?js|json)$/.test(path) && imports.every((entry) => !entry.path.endsWith(".css")),
  );
  if (!isPlain || packaged.reduce((sum, [, { bytes }]) => sum + bytes, 0) < HEAVY_BYTES) return undefined;
  const entries = new Map<string, Entry>();
  const imports = Object.entries(inputs).flatMap(([path, input]) => (isPackageCode(path) ? [] : input.imports));
  for (const { path: file, original = "." } of imports.filter(({ path }) => isPackageCode(path))) {
    if (/^[./]/.test(original) || (entries.get(original)?.file ?? file) !== file) return undefined;
    entries.set(original, { file, isEsm: inputs[file]?.format === "esm" });
  }
  return entries;
}

/**
 * In dev, moves a widget's npm packages into a library of their own once they are large, so that a save neither
 * compiles nor sends them again. Each still runs when it is first imported, as it would in the bundle.
 */
export class HeavyPackages {
  /** The library's script element, and the shared libraries that it needs. */
  library: { element: string; needs: string[] } | undefined;
  readonly #project: Project;
  #entries = new Map<string, Entry>();
  #cannotSplit = false;

  constructor(project: Project) {
    this.#project = project;
  }

  readonly plugin: Plugin = {
    name: "heavy-packages",
    setup: (build): void => {
      build.onResolve({ filter: /^[^./]/ }, ({ path, namespace }) => {
        const entry = this.#entries.get(path);
        return entry && { path, namespace: entry.isEsm && namespace !== FACADE ? FACADE : EXPORTS };
      });
      // An ES module in front, or `default` would mean the whole of the exports.
      build.onLoad({ filter: /./, namespace: FACADE }, ({ path }) => ({
        contents: `export * from ${JSON.stringify(path)}; export { default } from ${JSON.stringify(path)};`,
      }));
      build.onLoad({ filter: /./, namespace: EXPORTS }, ({ path }) => ({
        contents: `module.exports = globalThis.${MODULES_GLOBAL}[${JSON.stringify(`load ${path}`)}]();`,
      }));
    },
  };

  async bundle<Result extends { metafile: Metafile }>(rebuild: () => Promise<Result>): Promise<Result> {
    let result = await rebuild();
    if (this.library && Object.keys(result.metafile.inputs).some(isPackageCode)) {
      // A newly imported package may share modules with the moved ones, and those must exist once.
      this.library = undefined;
      this.#entries = new Map();
      result = await rebuild();
    }
    const entries = this.#cannotSplit ? undefined : movableEntries(result.metafile);
    if (!entries) return result;
    this.library = await this.#compile(entries).catch(() => undefined);
    // Top-level await, for one, cannot be put off.
    this.#cannotSplit = !this.library;
    if (this.#cannotSplit) return result;
    this.#entries = entries;
    return rebuild();
  }

  async #compile(entries: Map<string, Entry>): Promise<HeavyPackages["library"]> {
    const { root, plugins } = this.#project;
    const loaders = [...entries].map(
      ([specifier, { file }]) =>
        `${JSON.stringify(`load ${specifier}`)}: () => require(${JSON.stringify(resolve(root, file))})`,
    );
    const { outputFiles, metafile } = await esbuild.build({
      ...browserOptions(root, "live"),
      stdin: {
        contents: `Object.assign(globalThis.${MODULES_GLOBAL} ??= {}, { ${loaders.join(", ")} });`,
        resolveDir: root,
      },
      format: "iife",
      minifyWhitespace: true,
      // A classic script has no import.meta, so a package that reads it stays in the bundle.
      logOverride: { "empty-import-meta": "error" },
      plugins: [...plugins, importLibraries(SHARED_LIBRARIES)],
    });
    return { element: libraryElement(outputFiles[0]?.text ?? ""), needs: librariesUsed(metafile) };
  }
}
