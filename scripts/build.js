// Builds dist/. Packages in "dependencies" stay imports; any other library that src uses is bundled in.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { writeLicenses } from "./licenses.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const external = Object.keys(JSON.parse(readFileSync("package.json", "utf8")).dependencies);
const common = { bundle: true, metafile: true, logLevel: "warning", format: "esm", splitting: true };
const node = {
  ...common,
  platform: "node",
  target: "node20.19",
  banner: {
    js: 'import { createRequire as __requireFrom } from "node:module"; const require = __requireFrom(import.meta.url);',
  },
};
const present = (entries) => Object.fromEntries(Object.entries(entries).filter(([, file]) => existsSync(file)));
const browserEntries = readdirSync("src", { recursive: true })
  .filter((file) => /\.browser\.tsx?$/.test(file))
  .map((file) => [basename(file).split(".")[0], join("src", file)]);

rmSync("dist", { recursive: true, force: true });
const results = await Promise.all([
  build({
    ...node,
    external,
    outdir: "dist/tools",
    entryPoints: present({
      "create-mcp-app": "src/cli/create-mcp-app.ts",
      "mcp-app": "src/cli/mcp-app.ts",
      testing: "src/testing/index.ts",
      config: "src/project/define-config.ts",
    }),
  }),
  build({
    ...common,
    external: [...external, "react"],
    outdir: "dist/widget",
    entryPoints: present({ index: "src/widget/index.ts", react: "src/react/index.ts" }),
  }),
  build({
    ...common,
    format: "iife",
    splitting: false,
    minify: true,
    target: "es2022",
    outdir: "dist/browser",
    entryPoints: Object.fromEntries(browserEntries),
  }),
]);
writeLicenses(results.flatMap((result) => Object.keys(result.metafile.inputs)));
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json"], { stdio: "inherit" });
