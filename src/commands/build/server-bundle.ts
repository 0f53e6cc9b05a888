import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { BuildOptions, Metafile, Plugin } from "esbuild";
import { englishZod } from "../../compiler/english-zod.ts";
import { assertEntryExists, OUR_SERVER, SDK_SERVER } from "../../compiler/server-options.ts";
import type { WidgetDocument } from "../../dev/widget-store.ts";
import type { Project } from "../../project/project.ts";
import { compiled, esbuild } from "../../support/esbuild.ts";
import { distPath, packageRoot } from "../../support/package.ts";
import { isInPackage } from "../../support/paths.ts";
import { UserError } from "../../support/user-error.ts";
import { WIDGETS_CONSTANT, widgetsDeclaration } from "./widgets.ts";

export interface BundleRecipe {
  /** The entry's source. It may import "mcp-app:widgets" and "mcp-app:entry", and our dist/server by relative path. */
  main: string;
  options: BuildOptions;
  /** The file that gives the SDK what differs between platforms. */
  sdkShims: string;
}

export interface ServerBundle {
  code: string;
  /** The modules that it leaves to the platform. */
  imports: string[];
}

const NATIVE_LOADER = /(^|\/)node_modules\/(bindings|node-gyp-build[^/]*|(@mapbox\/)?node-pre-gyp)\/|\.node$/;

function appPlugin(project: Project, sdkShims: string): Plugin {
  return {
    name: "app",
    setup(build): void {
      build.onResolve({ filter: /^mcp-app:entry$/ }, () => ({ path: project.entry }));
      build.onResolve({ filter: /^mcp-app:widgets$/ }, () => ({ path: "widgets", namespace: "mcp-app" }));
      // The widgets are put in front of the finished bundle, so that neither waits for the other.
      build.onLoad({ filter: /./, namespace: "mcp-app" }, () => ({ contents: `export default ${WIDGETS_CONSTANT};` }));
      build.onResolve({ filter: OUR_SERVER }, () => ({ path: distPath("server/index.js") }));
      build.onResolve({ filter: /^@modelcontextprotocol\/server\/_shims$/ }, () => ({ path: sdkShims }));
      // The SDK's handler fails on a server made by another copy of it, so there is one: ours.
      build.onResolve({ filter: SDK_SERVER }, ({ path, pluginData }) =>
        pluginData
          ? undefined
          : build.resolve(path, { kind: "import-statement", resolveDir: packageRoot, pluginData: true }),
      );
    },
  };
}

function assertNoNativeModule({ inputs }: Metafile): void {
  const user = Object.entries(inputs).find(
    ([path, { imports }]) => !NATIVE_LOADER.test(path) && imports.some((entry) => NATIVE_LOADER.test(entry.path)),
  );
  if (!user) return;
  const name = /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(user[0])?.[1] ?? user[0];
  throw new UserError(
    `${name} loads a native module, which cannot be bundled. Add external: ["${name}"] to mcp-app.config.ts, and install it beside the built server.`,
  );
}

/** Whether any file that imports zod, or any of the user's own, may reach `z.locales`. */
function usesZodLocales({ root }: Project, { inputs }: Metafile): boolean {
  const isZod = (path: string): boolean => path.includes("node_modules/zod/");
  return Object.entries(inputs).some(([path, { imports }]) => {
    const mayReach = !isInPackage(path) || imports.some((entry) => isZod(entry.path));
    const file = resolve(root, path);
    return mayReach && !isZod(path) && existsSync(file) && /\blocales\b/.test(readFileSync(file, "utf8"));
  });
}

/** The user's server with the runtime, the widgets and every dependency, as one module. */
export async function bundleServer(
  project: Project,
  widgets: Promise<WidgetDocument[]>,
  { main, options, sdkShims }: BundleRecipe,
): Promise<ServerBundle> {
  assertEntryExists(project);
  const bundle = (...plugins: Plugin[]) =>
    compiled(
      esbuild.build({
        ...options,
        stdin: { contents: main, resolveDir: distPath("server"), sourcefile: "main.js" },
        write: false,
        metafile: true,
        minify: true,
        // Libraries and error messages rely on class and function names.
        keepNames: true,
        legalComments: "eof",
        loader: { ".node": "empty" },
        external: [...project.external, ...(options.external ?? [])],
        plugins: [appPlugin(project, sdkShims), ...plugins, ...(options.plugins ?? [])],
      }),
    );
  const lean = await bundle(englishZod);
  const { outputFiles, metafile } = usesZodLocales(project, lean.metafile) ? await bundle() : lean;
  assertNoNativeModule(metafile);
  const imports = Object.values(metafile.outputs).flatMap((output) => output.imports.map(({ path }) => path));
  return { code: widgetsDeclaration(await widgets) + outputFiles[0]?.text, imports: [...new Set(imports)].sort() };
}
