import { readFileSync } from "node:fs";
import type { OnLoadArgs, OnLoadResult, Plugin } from "esbuild";
import { readText } from "../support/text-file.ts";
import { messageOf } from "../support/user-error.ts";
import type { Compilation } from "./compilation.ts";
import { bundleCss } from "./styles.ts";

const QUERY = /^\?(raw|url|inline)$/;

async function load(compilation: Compilation, { path, suffix }: OnLoadArgs): Promise<OnLoadResult> {
  if (suffix === "?raw") return { contents: readText(path), loader: "text" };
  if (!/\.css$/i.test(path)) return { contents: readFileSync(path), loader: "dataurl" };
  const css = await bundleCss(compilation, { entryPoints: [path] });
  return { contents: css, loader: suffix === "?inline" ? "text" : "dataurl" };
}

/** Vite's `?raw` gives a file's text, `?url` its URL, and `?inline` a stylesheet's compiled text or else a data URL. */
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
