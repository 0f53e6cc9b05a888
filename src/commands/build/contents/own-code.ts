import { isBuiltin } from "node:module";
import { resolve } from "node:path";
import type { Plugin } from "esbuild";
import { isOwnFile, metaInPlace, modulePlaces } from "../../../compiler/server/module-places.ts";
import { nodeServerOptions } from "../../../compiler/server/server-options.ts";
import { compiled, esbuild } from "../../../support/esbuild.ts";

/** The user's own modules as one script, without their packages. It is read, never run. */
export interface OwnCode {
  code: string;
  files: string[];
  /** The names that it exports, other than the default. */
  exports: string[];
  /** What it imports from packages, each with a folder from which it does so. */
  imports: Map<string, string>;
  importsFs: boolean;
}

const LEFT_OUT = "package:";

function withoutPackages(imports: OwnCode["imports"]): Plugin {
  return {
    name: "without-packages",
    setup(build): void {
      build.onResolve({ filter: /^[^./]/ }, async ({ path, kind, resolveDir, importer, pluginData }) => {
        if (pluginData || kind === "entry-point" || isBuiltin(path)) return undefined;
        const found = await build.resolve(path, { kind, resolveDir, importer, pluginData: true });
        if (found.path && !found.external && isOwnFile(found.path)) return undefined;
        imports.set(path, resolveDir);
        // Under another name, so that a package's name in the code means that it was named in a string.
        return { path: LEFT_OUT + path, external: true };
      });
    },
  };
}

export async function readOwnCode(root: string, entry: string, external: string[]): Promise<OwnCode> {
  const imports: OwnCode["imports"] = new Map();
  const { outputFiles, metafile } = await compiled(
    esbuild.build({
      ...nodeServerOptions(root, '""'),
      entryPoints: [entry],
      outfile: "own.mjs",
      banner: {},
      inject: [],
      external,
      loader: { ".node": "empty" },
      plugins: [modulePlaces(metaInPlace), withoutPackages(imports)],
    }),
  );
  const modules = Object.entries(metafile.inputs).filter(([input]) => isOwnFile(resolve(root, input)));
  return {
    code: outputFiles[0]?.text ?? "",
    files: modules.map(([input]) => resolve(root, input)),
    exports: metafile.outputs["own.mjs"]?.exports.filter((name) => name !== "default") ?? [],
    imports,
    importsFs: modules.some(([, module]) => module.imports.some(({ path }) => /^(node:)?fs(\/|$)/.test(path))),
  };
}
