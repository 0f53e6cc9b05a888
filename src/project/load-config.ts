import { isBuiltin } from "node:module";
import { basename, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Plugin } from "esbuild";
import { compiled, esbuild } from "../support/esbuild.ts";
import { distPath } from "../support/package.ts";
import { messageOf, UserError } from "../support/user-error.ts";
import { utf8Sources } from "../support/utf8-sources.ts";
import type { Config } from "./define-config.ts";
import { ScratchFolder } from "./scratch-folder.ts";

/** The bundle runs outside the project, so it imports each package by its URL. */
const installedPackages: Plugin = {
  name: "installed-packages",
  setup(build): void {
    const external = (file: string) => ({ path: pathToFileURL(file).href, external: true });
    // A project that is run with npx has no copy of this package.
    build.onResolve({ filter: /^create-mcp-app\/config$/ }, () => external(distPath("tools/config.js")));
    build.onResolve({ filter: /^[^./]/ }, async ({ path, kind, resolveDir, pluginData }) => {
      if (pluginData || kind === "entry-point" || isBuiltin(path)) return undefined;
      const { path: file } = await build.resolve(path, { kind, resolveDir, pluginData: true });
      // The config may do without a missing package. If not, Node says so.
      if (!file) return { external: true };
      return /\.[cm]?js$/.test(file) ? external(file) : undefined;
    });
  },
};

export async function loadConfig(root: string, file: string): Promise<{ config: Config; inputs: string[] }> {
  const scratch = new ScratchFolder(root);
  const [{ exported, inputs }, { checkConfig }] = await Promise.all([
    bundleAndImport(root, file, scratch.file("config.mjs")).finally(scratch.remove),
    // It loads zod, which a project with no config shouldn't wait for.
    import("./config-schema.ts"),
  ]);
  return { config: checkConfig(exported, basename(file)), inputs };
}

async function bundleAndImport(
  root: string,
  file: string,
  outfile: string,
): Promise<{ exported: unknown; inputs: string[] }> {
  const { metafile } = await compiled(
    esbuild.build({
      entryPoints: [file],
      absWorkingDir: root,
      outfile,
      bundle: true,
      // As Node itself resolves packages.
      conditions: [],
      platform: "node",
      format: "esm",
      metafile: true,
      logLevel: "silent",
      plugins: [utf8Sources, installedPackages],
      define: {
        "import.meta.url": JSON.stringify(pathToFileURL(file).href),
        "import.meta.dirname": JSON.stringify(root),
      },
    }),
  );
  const loaded = await import(pathToFileURL(outfile).href).catch((error: unknown) => {
    const cause = messageOf(error).replace(/ imported from .*/, ". Install it in this project.");
    throw new UserError(`${basename(file)} failed to load: ${cause}`);
  });
  return { exported: loaded.default, inputs: Object.keys(metafile.inputs).map((input) => resolve(root, input)) };
}
