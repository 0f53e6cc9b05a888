import { dirname } from "node:path";
import type { BuildOptions } from "esbuild";
import { STYLE_MARK } from "../../protocol/dev-marks.ts";
import { compiled, esbuild } from "../../support/esbuild.ts";
import { packFonts } from "../assets/fonts.ts";
import { servedFiles } from "../assets/served-files.ts";
import { inputGuard } from "../bundle/input-guard.ts";
import { rootedPaths } from "../bundle/rooted-paths.ts";
import { browserOptions, type Compilation, hasSlot, isLocal } from "../compilation.ts";
import { cssWarnings } from "./css-warnings.ts";
import { attribute, attributesExcept, type Element, textOf } from "./page.ts";
import { pageScript } from "./page-script.ts";

export function styleElement(compilation: Compilation, id: string | number, css: string, attributes = ""): string {
  const mark = compilation.mode === "live" ? ` ${STYLE_MARK}="${id}"` : "";
  const packed = packFonts(css);
  return `<style${mark}${attributes}>${packed ?? css}</style>${packed ? pageScript("load-fonts") : ""}`;
}

export async function bundleCss(
  compilation: Compilation,
  input: Pick<BuildOptions, "stdin" | "entryPoints">,
): Promise<string> {
  const { root } = compilation.project;
  const options = browserOptions(root, compilation.mode);
  const result = await compiled(
    esbuild.build({
      ...options,
      ...input,
      outfile: options.outfile.replace(/js$/, "css"),
      plugins: [
        servedFiles(compilation.project, () => compilation.served),
        inputGuard(compilation.project),
        ...compilation.project.plugins,
        rootedPaths(() => compilation),
      ],
    }),
  );
  compilation.addInputs(result.metafile);
  if (!hasSlot(String(input.stdin?.contents))) compilation.warnings.push(...cssWarnings(result.warnings));
  return result.outputFiles[0]?.text ?? "";
}

/** A style that refers to no file stays as it was written. */
async function checkedCss(compilation: Compilation, element: Element): Promise<string> {
  const { page } = compilation;
  const css = textOf(element);
  if (hasSlot(css)) return css;
  const options = { loader: "css", sourcefile: page.label, logLevel: "silent" } as const;
  const { warnings } = await compiled(esbuild.transform(page.paddedText(element), options));
  compilation.warnings.push(...cssWarnings(warnings));
  return css;
}

async function inlineStyle(compilation: Compilation, element: Element, index: number): Promise<void> {
  const { page } = compilation;
  if (element.tagName === "style") {
    const stdin = {
      contents: page.paddedText(element),
      loader: "css",
      resolveDir: dirname(page.file),
      sourcefile: page.file,
    } as const;
    const needsBundle = /url\(|@import/i.test(stdin.contents);
    const css = await (needsBundle ? bundleCss(compilation, { stdin }) : checkedCss(compilation, element));
    return page.replace(element, styleElement(compilation, index, css, attributesExcept(element)));
  }
  const file = compilation.localFile(element, attribute(element, "href") ?? "");
  if (!file) return;
  const attributes = attributesExcept(element, "rel", "href", "type", "crossorigin", "integrity");
  page.replace(
    element,
    styleElement(compilation, index, await bundleCss(compilation, { entryPoints: [file] }), attributes),
  );
}

function isStyle(element: Element): boolean {
  // Text in an SVG's own <style> is parsed as markup, so it stays as written.
  if (element.tagName === "style") return element.namespaceURI.endsWith("xhtml");
  return (
    element.tagName === "link" &&
    /\bstylesheet\b/i.test(attribute(element, "rel") ?? "") &&
    isLocal(attribute(element, "href") ?? "")
  );
}

/** Inlines local stylesheets, with all that they and `<style>` elements refer to. */
export async function inlineStyles(compilation: Compilation): Promise<void> {
  await Promise.all(
    compilation.page.elements.filter(isStyle).map((element, index) => inlineStyle(compilation, element, index)),
  );
}
