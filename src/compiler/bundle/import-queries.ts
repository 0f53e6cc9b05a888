import { readFileSync } from "node:fs";
import { basename } from "node:path";
import type { OnLoadArgs, OnLoadResult, Plugin } from "esbuild";
import { readText } from "../../support/text-file.ts";
import { messageOf } from "../../support/user-error.ts";
import { loadMarkedSvg } from "../assets/svg-urls.ts";
import type { Compilation } from "../compilation.ts";
import { bundleCss } from "../html/styles.ts";

const QUERY = /^\?(raw|url|inline|init)(&base64)?$/;

function wasmInit(file: string): string {
  return `import url from ${JSON.stringify(`./${basename(file)}?url`)};
    export default async (imports) => (await WebAssembly.instantiateStreaming(fetch(url), imports)).instance;`;
}

async function load(compilation: Compilation, args: OnLoadArgs): Promise<OnLoadResult> {
  const { path, suffix } = args;
  if (suffix === "?init") return { contents: wasmInit(path), loader: "js" };
  if (suffix === "?raw") return { contents: readText(path), loader: "text" };
  if (!/\.css$/i.test(path)) return loadMarkedSvg(args) ?? { contents: readFileSync(path), loader: "dataurl" };
  const css = await bundleCss(compilation, { entryPoints: [path] });
  return { contents: css, loader: suffix === "?inline" ? "text" : "dataurl" };
}

/**
 * Vite's `?raw` gives a file's text, `?url` its URL, `?inline` a stylesheet's compiled text or else a data URL, and
 * `?init` a function that starts a WebAssembly module.
 */
export function importQueries(current: () => Compilation): Plugin {
  return {
    name: "import-queries",
    setup(build): void {
      build.onLoad({ filter: /./, namespace: "file" }, async (args) => {
        if (!QUERY.test(args.suffix)) return undefined;
        const compilation = current();
        try {
          const loaded = await load(compilation, args);
          compilation.constants.set(args.path + args.suffix, loaded.contents ?? "");
          return loaded;
        } catch (error) {
          return { errors: [{ text: messageOf(error) }] };
        }
      });
    },
  };
}
