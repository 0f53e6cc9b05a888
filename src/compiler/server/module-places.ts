import { readFileSync } from "node:fs";
import { extname } from "node:path";
import { pathToFileURL } from "node:url";
import type { BuildOptions, Loader, Plugin } from "esbuild";
import { distPath } from "../../support/package.ts";
import { isInPackage, isInside } from "../../support/paths.ts";

const NAMESPACE = "mcp-app-place";
const ASKS_FOR_PLACE = /\bimport\s*\.\s*meta\b|\b__(dir|file)name\b/;
const MODULE_SYNTAX = /^\s*(import\s*[\w{*"']|export\s)|\bimport\.meta\b/m;

/** Each module that `modulePlaces` has seen has its own `__ownMeta`. Any other gets the bundle's, from the banner. */
export const PLACE_OPTIONS = {
  banner: { js: "const __ownMeta = import.meta;" },
  define: { "import.meta": "__ownMeta", __filename: "__ownMeta.filename", __dirname: "__ownMeta.dirname" },
  inject: [distPath("server/module-meta.js")],
} satisfies BuildOptions;

/** Whether an input of a bundle is one that the plugin or its options have added. */
export function isPlace(input: string): boolean {
  return input.includes(`${NAMESPACE}:`) || /dist\/server\/module-meta\.js$/.test(input);
}

/** Whether an input of a bundle is one of the user's own files. */
export function isOwnFile(file: string): boolean {
  return !isInPackage(file) && !isInside(distPath(), file) && !isPlace(file);
}

/** Code for the `import.meta` of a module that stays where it is. */
export function metaInPlace(file: string): string {
  return `__metaAt(${JSON.stringify(pathToFileURL(file).href)})`;
}

/** Gives each of the user's modules its own `import.meta`, `__dirname` and `__filename`. Needs `PLACE_OPTIONS`. */
export function modulePlaces(metaCode: (file: string) => string): Plugin {
  return {
    name: "module-places",
    setup(build): void {
      build.onResolve({ filter: /^\/mcp-app-place$/ }, ({ importer }) => ({ path: importer, namespace: NAMESPACE }));
      build.onLoad({ filter: /./, namespace: NAMESPACE }, ({ path }) => ({
        contents: `export default ${metaCode(path)};`,
      }));
      build.onLoad({ filter: /\.[cm]?[jt]sx?$/, namespace: "file" }, ({ path }) => {
        const source = isOwnFile(path) ? readFileSync(path, "utf8") : "";
        if (!ASKS_FOR_PLACE.test(source)) return undefined;
        // An import works from the end, where it moves no line or column. CommonJS cannot have one.
        const contents = MODULE_SYNTAX.test(source)
          ? `${source}\n;import __ownMeta from "/mcp-app-place";`
          : `var __ownMeta = ${metaCode(path)};${source.replace(/^#!/, "//")}`;
        return { contents, loader: extname(path).replace(/^\.[cm]?/, "") as Loader };
      });
    },
  };
}
