import { basename, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { isRecord, unknownKeys } from "../rules/shape.ts";
import { compiled, esbuild } from "../support/esbuild.ts";
import { UserError } from "../support/user-error.ts";
import { ScratchFolder } from "./cache.ts";
import type { Config } from "./define-config.ts";

const isText = (value: unknown): boolean => typeof value === "string";
const listOf = (accepts: (item: unknown) => boolean) => (value: unknown) =>
  Array.isArray(value) && value.every(accepts);

const SETTINGS: Record<keyof Config, { accepts(value: unknown): boolean; example: string }> = {
  entry: { accepts: isText, example: '"src/server.ts"' },
  widgets: { accepts: isText, example: '"widgets"' },
  plugins: { accepts: listOf((item) => isRecord(item) && typeof item.setup === "function"), example: "[somePlugin()]" },
  external: { accepts: listOf(isText), example: '["better-sqlite3"]' },
  rules: {
    accepts: (value) => isRecord(value) && Object.values(value).every((level) => level === "off"),
    example: '{ "rule-id": "off" }',
  },
};

function checked(config: unknown, name: string): Config {
  if (!isRecord(config))
    throw new UserError(`${name} must default-export an object: export default defineConfig({ … }).`);
  const [unknown] = unknownKeys(config, Object.keys(SETTINGS), name);
  if (unknown) throw new UserError(`${unknown.cause} ${unknown.fix}`);
  for (const [key, { accepts, example }] of Object.entries(SETTINGS)) {
    if (config[key] !== undefined && !accepts(config[key])) {
      throw new UserError(`"${key}" in ${name} has the wrong shape. Write it as ${key}: ${example}.`);
    }
  }
  return config;
}

type Loaded = { config: Config; inputs: string[] };

export function loadConfig(root: string, file: string): Promise<Loaded> {
  const scratch = new ScratchFolder(root);
  return bundleAndImport(root, file, scratch.file("config.mjs")).finally(scratch.remove);
}

async function bundleAndImport(root: string, file: string, outfile: string): Promise<Loaded> {
  const { metafile } = await compiled(
    esbuild.build({
      entryPoints: [file],
      absWorkingDir: root,
      outfile,
      bundle: true,
      packages: "external",
      platform: "node",
      format: "esm",
      metafile: true,
      logLevel: "silent",
      define: {
        "import.meta.url": JSON.stringify(pathToFileURL(file).href),
        "import.meta.dirname": JSON.stringify(root),
      },
    }),
  );
  const loaded = await import(pathToFileURL(outfile).href).catch((error: unknown) => {
    const cause = String(error instanceof Error ? error.message : error).replace(
      / imported from .*/,
      ". Install it in this project.",
    );
    throw new UserError(`${basename(file)} failed to load: ${cause}`);
  });
  return {
    config: checked(loaded.default, basename(file)),
    inputs: Object.keys(metafile.inputs).map((input) => resolve(root, input)),
  };
}
