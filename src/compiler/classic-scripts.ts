import { extname } from "node:path";
import type { Loader } from "esbuild";
import { compiled, esbuild } from "../support/esbuild.ts";
import { shownPath } from "../support/paths.ts";
import { readText } from "../support/text-file.ts";
import type { Compilation } from "./compilation.ts";
import { attribute, attributesBut, type Element } from "./page.ts";
import { scanScript } from "./script-source.ts";
import { serverCodeRefusal } from "./server-guard.ts";

const LOADERS: Record<string, Loader> = { ".ts": "ts", ".mts": "ts", ".tsx": "tsx", ".jsx": "jsx" };

/** A script element, and its file unless it is inline. */
export interface Script {
  element: Element;
  file?: string;
}

/**
 * Inlines a classic script, whose top-level names stay global. Gives false, and does nothing, for one that turns out
 * to import or export: that belongs in the bundle.
 */
export async function inlineClassicScript(compilation: Compilation, { element, file }: Script): Promise<boolean> {
  const { page, project, mode } = compilation;
  if (file && serverCodeRefusal(project, file)) return false;
  const label = file ? shownPath(project.root, file) : page.label;
  const source = file ? readText(file) : page.paddedText(element);
  const { code, map } = await compiled(
    esbuild.transform(source, {
      loader: LOADERS[extname(label).toLowerCase()] ?? "js",
      sourcefile: label,
      sourcemap: mode === "live" && "external",
      sourcesContent: false,
      jsx: "automatic",
      logLevel: "silent",
    }),
  );
  if (await needsBundling(code)) return false;
  scanScript(compilation, label, source, code);
  const minified = mode === "production" ? (await esbuild.transform(code, { minify: true })).code : code;
  const tag = `<script${attributesBut(element, "src", "defer", "async", "integrity", "crossorigin")}>${compilation.script(minified, map)}</script>`;
  // `defer` means nothing on an inline script, so a deferred one moves behind the content that it waits for.
  const deferred = file !== undefined && attribute(element, "defer") !== undefined;
  page.replace(element, deferred ? "" : tag);
  if (deferred) page.insert(page.endOf("body") ?? page.source.length, tag, element.sourceCodeLocation.startOffset);
  return true;
}

async function needsBundling(code: string): Promise<boolean> {
  if (!/\b(import|export|await)\b/.test(code)) return false;
  // Only a parser can tell these words in code from the same words in a string.
  const parsed = await esbuild
    .build({
      stdin: { contents: code },
      bundle: true,
      external: ["*"],
      format: "iife",
      write: false,
      metafile: true,
      logLevel: "silent",
    })
    .catch(() => undefined);
  const input = parsed?.metafile.inputs["<stdin>"];
  return (
    !input ||
    input.format === "esm" ||
    input.imports.some(({ kind, path }) => kind === "dynamic-import" && !/^https?:/.test(path))
  );
}
