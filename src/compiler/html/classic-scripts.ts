import { extname } from "node:path";
import type { Loader } from "esbuild";
import { compiled, esbuild, sourceMapComment } from "../../support/esbuild.ts";
import { shownPath } from "../../support/paths.ts";
import { readText } from "../../support/text-file.ts";
import { scanScript } from "../bundle/script-source.ts";
import type { Compilation } from "../compilation.ts";
import { attribute, attributesExcept, type Element, scriptType } from "./page.ts";

const LOADERS: Record<string, Loader> = { ".ts": "ts", ".mts": "ts", ".tsx": "tsx", ".jsx": "jsx" };

/** A script element, and its file unless it is inline. */
export interface Script {
  element: Element;
  file?: string;
}

/**
 * Inlines classic scripts, whose top-level names stay global. Returns the others, which belong in the bundle: modules,
 * and any script that turns out to import or export.
 */
export async function inlineClassicScripts(compilation: Compilation, scripts: Script[]): Promise<Script[]> {
  const { page } = compilation;
  const tags = await Promise.all(scripts.map((script) => classicTag(compilation, script)));
  for (const [index, { element, file }] of scripts.entries()) {
    const tag = tags[index];
    if (tag === undefined) continue;
    // `defer` means nothing on an inline script, so a deferred one moves behind the content that it waits for.
    const isDeferred = file !== undefined && attribute(element, "defer") !== undefined;
    page.replace(element, isDeferred ? "" : tag);
    if (isDeferred) page.insert(page.endOf("body") ?? page.source.length, tag);
  }
  return scripts.filter((_, index) => tags[index] === undefined);
}

async function classicTag(compilation: Compilation, { element, file }: Script): Promise<string | undefined> {
  const { page, project, mode } = compilation;
  if (scriptType(element) === "module") return undefined;
  const label = file ? shownPath(project.root, file) : page.label;
  const source = file ? readText(file) : page.paddedText(element);
  const { code, map } = await compiled(
    esbuild.transform(source, {
      loader: LOADERS[extname(label).toLowerCase()] ?? "js",
      sourcefile: label,
      sourcemap: "external",
      sourcesContent: false,
      jsx: "automatic",
      define: compilation.env.define,
      logLevel: "silent",
    }),
  );
  if (await needsBundling(code)) return undefined;
  await scanScript(compilation, label, source, code);
  const output =
    mode === "production"
      ? await esbuild.transform(code + sourceMapComment(map), {
          minify: true,
          sourcemap: "external",
          sourcesContent: false,
        })
      : { code, map };
  const attributes = attributesExcept(element, "src", "defer", "async", "integrity", "crossorigin");
  return `<script${attributes}>${compilation.script(output.code, output.map)}</script>`;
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
