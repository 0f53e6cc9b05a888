import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { OnResolveArgs, Plugin, PluginBuild } from "esbuild";
import type { Project } from "../../project/project.ts";
import { distPath } from "../../support/package.ts";
import { isInPackage, packageNamed } from "../../support/paths.ts";
import { stubFor } from "./ordered-imports.ts";
import { OUR_SERVER, SDK_SERVER } from "./server-options.ts";

/** A module that dev's bundle leaves for Node to load. */
export interface PackageModule {
  file: string;
  url: string;
  specifier: string;
  /** It neither has an effect as it loads nor depends on what ran before it, so it may load at any time. */
  isStateless: boolean;
  /** False if its package.json says `"sideEffects": false`. */
  hasSideEffects: boolean;
}

/** Express, which some of the SDK's files import, reads the environment. */
const KNOWN_STATELESS = /\/node_modules\/(zod|@modelcontextprotocol\/(core|ext-apps|sdk))\/(?!.*(express|auth))/;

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

/** Resolves the server's imports of installed packages, and remembers what it found. */
export class InstalledPackages {
  readonly byUrl = new Map<string, PackageModule>();
  readonly #project: Project;
  readonly #resolved = new Map<string, Promise<PackageModule | undefined>>();

  constructor(project: Project) {
    this.#project = project;
  }

  /** After a failed build, as a missing package may be installed before the next. */
  forget(): void {
    this.#resolved.clear();
  }

  /** Leaves packages as imports, or puts a stub in the place of those that `needsStub` chooses. */
  plugin(needsStub: (url: string) => boolean): Plugin {
    return {
      name: "installed-packages",
      setup: (build): void =>
        build.onResolve({ filter: /^[^./]/ }, async (args) => {
          if (args.pluginData === this || args.kind === "entry-point" || isBuiltin(args.path)) return undefined;
          const key = JSON.stringify([args.path, args.kind, args.resolveDir]);
          if (!this.#resolved.has(key)) this.#resolved.set(key, this.#resolve(build, args));
          const found = await this.#resolved.get(key);
          if (!found) return undefined;
          this.byUrl.set(found.url, found);
          if (args.kind === "import-statement" && needsStub(found.url)) return stubFor(found.url);
          return { path: args.kind === "require-call" ? found.file : found.url, external: true };
        }),
    };
  }

  /** Undefined for what must be bundled: path aliases, linked workspace packages, and files that Node cannot import. */
  async #resolve(build: PluginBuild, args: OnResolveArgs): Promise<PackageModule | undefined> {
    const { path: specifier, kind, resolveDir, importer } = args;
    const stateless = (file: string): PackageModule => {
      return { file, url: pathToFileURL(file).href, specifier, isStateless: true, hasSideEffects: false };
    };
    const own = workerCopy(specifier);
    if (own) return stateless(own);

    const { path: file, sideEffects } = await build.resolve(specifier, {
      kind,
      resolveDir,
      importer,
      pluginData: this,
    });
    const isExternal = isInPackage(file) || this.#project.external.includes(specifier);
    if (!isExternal || !/\.([cm]?js|node)$/.test(file)) return undefined;
    const copy = workerCopy(specifier, file);
    if (copy) return stateless(copy);
    const url = pathToFileURL(file).href;
    if (KNOWN_STATELESS.test(url) || this.#project.statelessPackages.includes(packageNamed(specifier)))
      return stateless(file);
    return { file, url, specifier, isStateless: false, hasSideEffects: sideEffects };
  }
}
