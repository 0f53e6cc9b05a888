import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import type { OnLoadResult, Plugin } from "esbuild";
import { HOT_MARK, type HotManifest, REFRESH_GLOBAL, scriptSafeJson } from "../../protocol/dev-marks.ts";
import { esbuild, sourceMapComment } from "../../support/esbuild.ts";
import { shortHash } from "../../support/hash.ts";
import { isInPackage, shownPath } from "../../support/paths.ts";
import { canonicalSpecifier, SHARED_LIBRARIES } from "../bundle/libraries.ts";
import { browserOptions, type Compilation } from "../compilation.ts";
import type { Script } from "../html/classic-scripts.ts";
import { textOf } from "../html/page.ts";

interface Transformed {
  source: string;
  loaded: OnLoadResult;
  /** Missing for a file that cannot run again by itself. */
  patch?: { imports: Record<string, string[]>; code: string; map: string };
}

/** Asks esbuild what it makes of JSX in this file's place, so that dev reads tsconfig files exactly as a build does. */
async function usesReactJsx(root: string, file: string): Promise<boolean> {
  const sample: Plugin = {
    name: "sample-jsx",
    setup: (build) => build.onLoad({ filter: /./ }, () => ({ contents: "export default <a />;", loader: "tsx" })),
  };
  const options = { ...browserOptions(root, "live"), bundle: false, entryPoints: [file], plugins: [sample] };
  // The bundle itself reports a broken tsconfig.
  const result = await esbuild.build(options).catch(() => undefined);
  return /from "react\/jsx-(dev-)?runtime"/.test(result?.outputFiles[0]?.text ?? "");
}

/**
 * Prepares React files so that an edited one can run again alone, against the imports of its running copy, and
 * React Refresh can then swap its components in with their state.
 */
export class FastRefresh {
  readonly plugin: Plugin = {
    name: "fast-refresh",
    setup: (build) => build.onLoad({ filter: /\.[jt]sx$/ }, ({ path }) => this.#load(path)),
  };
  readonly #root: string;
  readonly #files = new Map<string, Transformed>();
  readonly #isReactFolder = new Map<string, Promise<boolean>>();
  #define: Record<string, string> = {};

  constructor(root: string) {
    this.#root = root;
  }

  /** With its variables filled in, a file that reads `import.meta.env` can run outside the bundle too. */
  setDefine(define: Record<string, string>): void {
    this.#define = define;
    this.#files.clear();
  }

  /** What the shell needs to patch a running page, or "" if the bundle holds no React file. */
  manifestElement(compilation: Compilation, files: string[], scripts: Script[]): string {
    if (!files.some((file) => this.#files.has(file))) return "";
    const modules: HotManifest["modules"] = {};
    const base = scripts.map(({ element, file }) => file ?? textOf(element));
    base.push(
      JSON.stringify(this.#define),
      ...[...compilation.constants.values()].map((value) => shortHash(value)).sort(),
    );
    for (const file of files.toSorted()) {
      const patch = scripts.some((script) => script.file === file) ? undefined : this.#files.get(file)?.patch;
      if (patch)
        modules[shownPath(this.#root, file)] = {
          imports: patch.imports,
          script: compilation.script(patch.code, patch.map),
        };
      else if (isInPackage(file)) base.push(file);
      else if (!/(?<!\.module)\.css$/.test(file)) base.push(shortHash(readFileSync(file)));
    }
    const manifest: HotManifest = { base: shortHash(base.join("\n")), modules };
    return `<script ${HOT_MARK} type="application/json">${scriptSafeJson(manifest)}</script>`;
  }

  async #load(file: string): Promise<OnLoadResult | undefined> {
    if (isInPackage(file)) return undefined;
    const folder = dirname(file);
    if (!this.#isReactFolder.has(folder)) this.#isReactFolder.set(folder, usesReactJsx(this.#root, file));
    if (!(await this.#isReactFolder.get(folder))) return undefined;
    const source = readFileSync(file, "utf8");
    if (this.#files.get(file)?.source !== source) {
      const transformed = await this.#transform(file, source);
      if (transformed) this.#files.set(file, transformed);
      else this.#files.delete(file);
    }
    return this.#files.get(file)?.loaded;
  }

  async #transform(file: string, source: string): Promise<Transformed | undefined> {
    const [{ transformSync }, { moduleShape }] = await Promise.all([
      import("oxc-transform"),
      import("./module-shape.ts"),
    ]);
    const { code, map, errors } = transformSync(file, source, {
      sourcemap: true,
      define: this.#define,
      jsx: { runtime: "automatic", refresh: true },
    });
    // esbuild then reports the error, in the same form as any other.
    if (errors.length > 0 || !code.includes("$RefreshReg$(")) return undefined;

    const label = shownPath(this.#root, file);
    const id = JSON.stringify(label);
    const registering = `${code}
function $RefreshReg$(type, name) { ${REFRESH_GLOBAL}.register(type, ${id} + " " + name); }
function $RefreshSig$() { return ${REFRESH_GLOBAL}.signature(); }`;
    const mapComment = (name: string): string => sourceMapComment(JSON.stringify({ ...map, sources: [name] }));
    const shape = moduleShape(code);
    const bindings = [...shape.bindings].filter(([specifier]) => !SHARED_LIBRARIES.test(canonicalSpecifier(specifier)));
    const getters = bindings.map(([specifier, names]) => {
      const fields = names.map(({ imported, local }) => `get ${JSON.stringify(imported)}() { return ${local}; }`);
      return `${JSON.stringify(specifier)}: { ${fields.join(", ")} }`;
    });
    const contents = `${registering}\n${REFRESH_GLOBAL}.capture(${id}, { ${getters.join(", ")} });${mapComment(label.split("/").at(-1) ?? label)}`;
    const transformed: Transformed = { source, loaded: { contents, loader: "js" } };
    if (!shape.hasExports || shape.needsLoader) return transformed;

    const patch = await esbuild
      .transform(registering + mapComment(label), {
        format: "cjs",
        sourcemap: "external",
        sourcesContent: false,
        banner: `${REFRESH_GLOBAL}.define(${id}, (module, require) => { "use strict";`,
        footer: "});",
        logLevel: "silent",
      })
      // Top-level await has no CommonJS form.
      .catch(() => undefined);
    const imports = Object.fromEntries(
      bindings.map(([specifier, names]) => [specifier, names.map(({ imported }) => imported)]),
    );
    return { ...transformed, patch: patch && { imports, code: patch.code, map: patch.map } };
  }
}
