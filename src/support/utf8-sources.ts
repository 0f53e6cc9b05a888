import type { OnLoadArgs, OnLoadResult, Plugin } from "esbuild";
import { isInPackage } from "./paths.ts";
import { readText } from "./text-file.ts";
import { messageOf } from "./user-error.ts";

const SOURCE = /\.([cm]?[jt]sx?|json|css|txt|svelte|vue)$/i;

/** esbuild would garble text in another encoding without a word. A package's files are not the user's to fix. */
export function encodingErrors({ path, suffix, with: { type } }: OnLoadArgs): OnLoadResult | undefined {
  const isBytes = type === "bytes" || suffix === "?url";
  const isText = type === "text" || suffix === "?raw" || (SOURCE.test(path) && !isBytes);
  if (!isText || isInPackage(path)) return undefined;
  try {
    readText(path);
    return undefined;
  } catch (error) {
    return { errors: [{ text: messageOf(error) }] };
  }
}

export const utf8Sources: Plugin = {
  name: "utf8-sources",
  setup: (build) => build.onLoad({ filter: /./, namespace: "file" }, encodingErrors),
};
