// esbuild leaves the quotes in an SVG's data URL, which break `<img src="${url}">`. So a script gets one in base64.
import { readFileSync } from "node:fs";
import type { OnLoadArgs, OnLoadResult, Plugin } from "esbuild";

/** A loader isn't told who imports a file, and a stylesheet cannot use a text as a URL. So scripts' imports are marked. */
const MARK = "base64";

export function loadMarkedSvg({ path, suffix }: OnLoadArgs): OnLoadResult | undefined {
  if (!suffix.endsWith(MARK)) return undefined;
  return { contents: `data:image/svg+xml;base64,${readFileSync(path, "base64")}`, loader: "text" };
}

/** It goes after the user's plugins, which may have another use for an SVG. */
export const svgUrls: Plugin = {
  name: "svg-urls",
  setup(build): void {
    build.onResolve({ filter: /\.(svg|SVG)(\?url|\?inline)?$/ }, async (args) => {
      const { path, kind, importer, resolveDir, pluginData } = args;
      if (kind === "url-token" || args.with.type || pluginData === svgUrls) return undefined;
      const found = await build.resolve(path, { kind, importer, resolveDir, pluginData: svgUrls });
      if (found.namespace !== "file" || found.external) return undefined;
      return { path: found.path, suffix: `${found.suffix ? `${found.suffix}&` : "?"}${MARK}` };
    });
    build.onLoad({ filter: /\.(svg|SVG)$/, namespace: "file" }, loadMarkedSvg);
  },
};
