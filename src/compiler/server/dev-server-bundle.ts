import { readFileSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { BuildContext, OnResolveArgs, Plugin, PluginBuild } from "esbuild";
import { ScratchFolder } from "../../project/cache.ts";
import type { Project } from "../../project/project.ts";
import { compiled, esbuild, sourceMapComment } from "../../support/esbuild.ts";
import { shortHash } from "../../support/hash.ts";
import { distPath } from "../../support/package.ts";
import { isInPackage, packageNamed } from "../../support/paths.ts";
import { utf8Sources } from "../../support/utf8-sources.ts";
import { isPlace, metaInPlace, modulePlaces } from "./module-places.ts";
import { awaitPackages, isStandIn, standInFor, standInsPlugin } from "./ordered-imports.ts";
import { isPlainCode } from "./plain-code.ts";
import { assertEntryExists, nodeServerOptions, OUR_SERVER, SDK_SERVER } from "./server-options.ts";

/** The packages that a bundle imports as it starts, as URLs, for a spare worker to get ready. */
export interface PackagesAhead {
  /** Known to do nothing when they are imported, so they may run at any time. */
  inert: string[];
  others: string[];
}

export interface DevServerBundle {
  file: string;
  code: string;
  sourceMap: string;
  inputs: Set<string>;
  packages: PackagesAhead;
  /** Whether it may call `widgetHtml`, and so needs every widget compiled before it runs. */
  takesWidgets: boolean;
  /** Whether a worker can see all that this code leaves behind in it. */
  isPlain: boolean;
}

/** Express, which some of the SDK's files import, reads the environment. */
const INERT = /\/node_modules\/(zod|@modelcontextprotocol\/(core|ext-apps|sdk))\/(?!.*(express|auth))/;

/** The worker holds the SDK and zod in a form that loads in a fraction of the time. */
function workerCopy(specifier: string, installed?: string): string | undefined {
  if (OUR_SERVER.test(specifier)) return distPath("worker/server.js");
  if (SDK_SERVER.test(specifier))
    return distPath("worker", `${specifier.replace(SDK_SERVER, "sdk$1").replaceAll("/", "-")}.js`);
  const zodFolder = /^zod(\/v4)?$/.test(specifier) && /^.*[\\/]zod(?=[\\/])/.exec(installed ?? "")?.[0];
  const versionIn = (file: string): string => JSON.parse(readFileSync(file, "utf8")).version;
  return zodFolder && versionIn(join(zodFolder, "package.json")) === versionIn(distPath("worker/zod.json"))
    ? distPath("worker/zod.js")
    : undefined;
}

/** VS Code's debugger doesn't decode a relative source, so it would miss any file whose path has an accent. */
function withSourceUrls(sourceMap: string, file: string): string {
  const map: { sources: string[] } = JSON.parse(sourceMap);
  const base = pathToFileURL(file);
  return JSON.stringify({ ...map, sources: map.sources.map((source) => new URL(source, base).href) });
}

/** Bundles the user's own server code on each save. Installed packages stay imports, so its size doesn't matter. */
export class DevServerBundler {
  readonly #project: Project;
  readonly #scratch: ScratchFolder;
  readonly #resolved = new Map<string, Promise<string | undefined>>();
  /** The files that stand for the config's `statelessPackages`, as URLs. */
  readonly #stateless = new Set<string>();
  #context: Promise<BuildContext<ReturnType<typeof nodeServerOptions>>> | undefined;

  constructor(project: Project, scratch: ScratchFolder = new ScratchFolder(project.root)) {
    this.#project = project;
    this.#scratch = scratch;
  }

  async bundle(): Promise<DevServerBundle> {
    const { root, entry } = this.#project;
    assertEntryExists(this.#project);
    const url = JSON.stringify(pathToFileURL(entry).href);
    const options = nodeServerOptions(root, url);
    this.#context ??= esbuild.context({
      ...options,
      entryPoints: [entry],
      outfile: this.#scratch.file("server.mjs"),
      sourcemap: "external",
      sourcesContent: false,
      // As Node itself resolves packages.
      conditions: [],
      plugins: [utf8Sources, modulePlaces(metaInPlace), standInsPlugin, this.#packagesPlugin()],
    });
    const { outputFiles, metafile } = await compiled((await this.#context).rebuild()).catch((error: unknown) => {
      this.#resolved.clear();
      throw error;
    });
    const textOf = (ending: string): string => outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? "";
    const { code, packages } = await awaitPackages(textOf(".mjs"));
    const sourceMap = textOf(".map");
    const file = this.#scratch.file(`server-${shortHash(code + sourceMap)}.mjs`);
    writeFileSync(file, `${code}${sourceMapComment(withSourceUrls(sourceMap, file))}\n`);
    const imports = Object.values(metafile.outputs).flatMap((output) => output.imports);
    const inert = imports.filter(({ kind, path }) => kind === "import-statement" && path.startsWith("file:"));
    const inputs = Object.keys(metafile.inputs).filter((input) => !isStandIn(input) && !isPlace(input));
    return {
      file,
      code,
      sourceMap,
      inputs: new Set(inputs.map((input) => resolve(root, input))),
      packages: { inert: [...new Set(inert.map(({ path }) => path))], others: packages },
      takesWidgets: code.includes("widgetHtml"),
      isPlain:
        !Object.keys(metafile.inputs).some(isStandIn) &&
        isPlainCode(
          code.replace(options.banner.js, ""),
          imports.map(({ path }) => path),
          this.#isInert,
        ),
    };
  }

  async dispose(): Promise<void> {
    await (await this.#context)?.dispose();
  }

  readonly #isInert = (url: string): boolean =>
    INERT.test(url) || url.startsWith(pathToFileURL(distPath()).href) || this.#stateless.has(url);

  #packagesPlugin(): Plugin {
    return {
      name: "installed-packages",
      setup: (build): void =>
        build.onResolve({ filter: /^[^./]/ }, async (args) => {
          if (args.pluginData === this || args.kind === "entry-point" || isBuiltin(args.path)) return undefined;
          const key = JSON.stringify([args.path, args.kind, args.resolveDir]);
          if (!this.#resolved.has(key)) this.#resolved.set(key, this.#installedFile(build, args));
          const file = await this.#resolved.get(key);
          if (!file) return undefined;
          const url = pathToFileURL(file).href;
          if (this.#project.statelessPackages.includes(packageNamed(args.path))) this.#stateless.add(url);
          if (args.kind === "import-statement" && !this.#isInert(url)) return standInFor(url);
          return { path: args.kind === "require-call" ? file : url, external: true };
        }),
    };
  }

  /** Undefined for what must be bundled: path aliases, linked workspace packages, and files that Node cannot import. */
  async #installedFile(
    build: PluginBuild,
    { path, kind, resolveDir, importer }: OnResolveArgs,
  ): Promise<string | undefined> {
    const own = workerCopy(path);
    if (own) return own;
    const { path: file } = await build.resolve(path, { kind, resolveDir, importer, pluginData: this });
    const isExternal = isInPackage(file) || this.#project.external.includes(path);
    return isExternal && /\.([cm]?js|node)$/.test(file) ? (workerCopy(path, file) ?? file) : undefined;
  }
}
