import type { Plugin } from "esbuild";
import { WORKER_TYPE } from "../../protocol/constants.ts";
import { compiled, esbuild } from "../../support/esbuild.ts";
import { browserAsset } from "../../support/package.ts";
import { shownPath } from "../../support/paths.ts";
import { messageOf } from "../../support/user-error.ts";
import { importQueries } from "../bundle/import-queries.ts";
import { inputGuard } from "../bundle/input-guard.ts";
import { rootedPaths } from "../bundle/rooted-paths.ts";
import { scanFiles } from "../bundle/script-source.ts";
import { browserOptions, type Compilation } from "../compilation.ts";
import { withFileUrls } from "./file-urls.ts";
import { servedFiles } from "./served-files.ts";
import { svgUrls } from "./svg-urls.ts";

const QUERY = /^\?worker(&inline|&url)?$/;
const CONSTRUCTOR = 'function (options) { return new Worker(url, { ...options, type: "module" }); }';

/** Imported for its effects, a file leaves no `export` in the bundle, which thus also runs as a classic worker. */
function workerEntry(file: string): Plugin {
  return {
    name: "worker-entry",
    setup: (build) => build.onResolve({ filter: /^worker:entry$/ }, () => ({ path: file, sideEffects: true })),
  };
}

async function bundleWorker(compilation: Compilation, file: string, parents: string[]): Promise<string> {
  const { project, mode, env } = compilation;
  const current = (): Compilation => compilation;
  const { outputFiles, metafile } = await compiled(
    esbuild.build({
      ...browserOptions(project.root, mode),
      define: env.define,
      stdin: { contents: 'import "worker:entry";' },
      format: "esm",
      sourcemap: "external",
      sourcesContent: false,
      banner: { js: browserAsset("fetch-inlined.js") },
      plugins: withFileUrls(project, [
        workerEntry(file),
        servedFiles(project, () => compilation.served),
        inputGuard(project),
        importQueries(current),
        inlineWorkers(current, [file, ...parents]),
        ...project.plugins,
        rootedPaths(current),
        svgUrls,
      ]),
    }),
  );
  const output = (ending: string): string | undefined => outputFiles.find(({ path }) => path.endsWith(ending))?.text;
  const code = output(".js") ?? "";
  await scanFiles(compilation, compilation.addInputs(metafile), code);
  return compilation.script(env.provideTo(code), output(".js.map"));
}

/** An expression for a worker's URL. `parents` are the workers that lead to it, nearest first. */
async function workerUrl(compilation: Compilation, file: string, parents: string[]): Promise<string> {
  if (file === parents[0]) return "self.location.href";
  if (parents.includes(file)) {
    const label = shownPath(compilation.project.root, file);
    throw new Error(`Cannot inline ${label}: it is started by a worker that it starts. Start both from the page.`);
  }
  const code = await bundleWorker(compilation, file, parents);
  compilation.constants.set(`${file}?worker`, code);
  const blob = `/* @__PURE__ */ new Blob([${JSON.stringify(code)}], { type: "${WORKER_TYPE}" })`;
  return `/* @__PURE__ */ URL.createObjectURL(${blob})`;
}

/** Vite's `?worker` gives a constructor, and `?worker&url` the URL of the worker's own bundle. */
export function inlineWorkers(current: () => Compilation, parents: string[] = []): Plugin {
  return {
    name: "inline-workers",
    setup(build): void {
      build.onLoad({ filter: /./, namespace: "file" }, async ({ path, suffix }) => {
        if (!QUERY.test(suffix)) return undefined;
        try {
          const url = await workerUrl(current(), path, parents);
          return {
            contents: `const url = ${url}; export default ${suffix.endsWith("&url") ? "url" : CONSTRUCTOR}`,
            loader: "js",
          };
        } catch (error) {
          return { errors: [{ text: messageOf(error) }] };
        }
      });
    },
  };
}
