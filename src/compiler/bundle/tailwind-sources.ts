import { existsSync, writeFileSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import type { OnLoadResult, Plugin, PluginBuild } from "esbuild";
import { ScratchFolder } from "../../project/scratch-folder.ts";
import { shortHash } from "../../support/hash.ts";
import { packageRoot } from "../../support/package.ts";
import { isInPackage, isInside } from "../../support/paths.ts";

const MAY_HOLD_CLASSES = /\.([cm]?[jt]sx?|svelte|vue|html|json|svg|mdx?|txt)$/i;

/** Tailwind puts this comment in what it generates. Its plugin hands back any other stylesheet as it was. */
const isGenerated = ({ contents, loader }: OnLoadResult): boolean =>
  loader === "css" && String(contents).includes("/*! tailwindcss v");

const cssString = (path: string): string => JSON.stringify(path.replaceAll(sep, "/"));

/** Tailwind reads a source's name as a glob, in which "[id].tsx" doesn't match itself. */
const globFor = (file: string): string => join(dirname(file), basename(file).replace(/[[\]{}]/g, "?"));

/**
 * Tailwind scans folders, and knows nothing of what a widget imports. Its plugin takes only a path, so it is given a
 * stylesheet that imports the user's, and names the widget's files from other folders as sources.
 */
export class TailwindSources {
  readonly #root: string;
  /** The widget's files, as of its last compile. */
  #files: string[] = [];
  readonly #sheets = new Set<string>();
  #scratch: ScratchFolder | undefined;

  constructor(root: string) {
    this.#root = root;
  }

  /** Any plugin but Tailwind's comes back as it is. */
  wrap(plugin: Plugin): Plugin {
    if (plugin.name !== "tailwindcss") return plugin;
    const setup: Plugin["setup"] = (build) => {
      const onLoad: PluginBuild["onLoad"] = (options, load) =>
        build.onLoad(options, async (args) => {
          // The user's own file goes first, so that an error is placed in it.
          const loaded = await load(args);
          if (!loaded || !isGenerated(loaded) || args.path.endsWith(".module.css")) return loaded;
          this.#sheets.add(args.path);
          const path = this.#withSources(args.path);
          return path ? { ...(await load({ ...args, path })), resolveDir: dirname(path) } : loaded;
        });
      return plugin.setup({ ...build, onLoad });
    };
    return { name: plugin.name, setup };
  }

  /** Takes a compile's inputs, and returns whether Tailwind missed any of them. */
  update(inputs: Set<string>): boolean {
    const known = this.#files;
    const isUsers = (file: string): boolean => !isInPackage(file) && !isInside(join(packageRoot, "dist"), file);
    this.#files = [...inputs].filter((file) => MAY_HOLD_CLASSES.test(file) && isUsers(file)).sort();
    return [...this.#sheets].some((sheet) => this.#outside(sheet).some((file) => !known.includes(file)));
  }

  dispose(): void {
    this.#scratch?.remove();
    this.#scratch = undefined;
  }

  #outside(sheet: string): string[] {
    return this.#files.filter((file) => !isInside(dirname(sheet), file));
  }

  #withSources(sheet: string): string | undefined {
    const sources = this.#outside(sheet).map((file) => `@source ${cssString(globFor(file))};`);
    if (sources.length === 0) return undefined;
    const css = [`@import ${cssString(sheet)};`, ...sources].join("\n");
    this.#scratch ??= new ScratchFolder(this.#root);
    const path = this.#scratch.file(`${shortHash(css)}.css`);
    // Tailwind starts afresh whenever the file's time changes.
    if (!existsSync(path)) writeFileSync(path, css);
    return path;
  }
}
