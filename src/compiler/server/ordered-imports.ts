// Node runs all of a file's imports before its first line, and so would run a bundle's packages before any of the
// user's modules. A package that should run later is therefore replaced by a stub, which esbuild puts in the package's
// place in the order, and which loads it there. The other half is in dev/worker/packages.ts.
import { fileURLToPath } from "node:url";
import type { Metafile, OnResolveResult, Plugin } from "esbuild";
import { esbuild } from "../../support/esbuild.ts";
import { isPlace } from "./module-places.ts";

const NAMESPACE = "package";
const PACKAGES = "__mcpAppPackages";
const LOAD_CALL = new RegExp(`^( *)${PACKAGES}\\.requirePackage\\((".*")\\);$`, "gm");

/** The stub's modules. Its exports go through CommonJS, from which esbuild reads them at each use, so they stay live. */
const PARTS: Record<string, (url: string) => string> = {
  module: () => `import "load"; export * from "exports"; export { default } from "exports";`,
  load: (url) => `${PACKAGES}.requirePackage(${JSON.stringify(url)}); export {};`,
  exports: (url) => `module.exports = ${PACKAGES}.exportsOf(${JSON.stringify(url)});`,
};

export function stubFor(url: string, part = "module"): OnResolveResult {
  // esbuild makes names from the path, and reads a module's format from its ending.
  return { namespace: NAMESPACE, path: `${url}/${part}`, pluginData: { url, part } };
}

/** The packages that Node would run before any of the user's code, in that order, as URLs. */
export function leadingPackages({ inputs, outputs }: Metafile): string[] {
  const output = Object.values(outputs).find(({ entryPoint }) => entryPoint);
  const packages = new Set<string>();
  const visited = new Set<string>();

  /** Returns true once it has reached code of the user's. */
  function visit(input: string): boolean {
    if (visited.has(input)) return false;
    visited.add(input);
    for (const { path, kind, external } of inputs[input]?.imports ?? []) {
      if (kind !== "import-statement") continue;
      if (external && path.startsWith("file:")) packages.add(path);
      if (!external && visit(path)) return true;
    }
    return !isPlace(input) && !input.endsWith(".json") && Boolean(output?.inputs[input]?.bytesInOutput);
  }
  visit(output?.entryPoint ?? "");
  return [...packages];
}

/** It must come before any plugin that resolves packages. */
export const stubsPlugin: Plugin = {
  name: "package-stubs",
  setup(build) {
    const all = { filter: /^/, namespace: NAMESPACE };
    build.onResolve(all, ({ path, pluginData }) => stubFor(pluginData.url, path));
    build.onLoad(all, ({ pluginData }) => ({ contents: PARTS[pluginData.part]?.(pluginData.url), pluginData }));
  },
};

const topLevelAwaits = new Map<string, Promise<boolean>>();

/** Whether a package can't be loaded at once. esbuild finds out, as it refuses to turn such code into CommonJS. */
function hasTopLevelAwait(url: string): Promise<boolean> {
  const options = { bundle: true, write: false, platform: "node", format: "cjs", logLevel: "silent" } as const;
  const answer =
    topLevelAwaits.get(url) ??
    esbuild.build({ ...options, entryPoints: [fileURLToPath(url)], conditions: [] }).then(
      () => false,
      (error) => /top-level await/i.test(JSON.stringify(error.errors)),
    );
  topLevelAwaits.set(url, answer);
  return answer;
}

/**
 * Turns each stub's load into a real `import()`, keeping every line where it is. esbuild is not shown that
 * `await`, as it would then make modules that load on demand asynchronous, and those hang in a cycle. Such a module
 * lies indented in a function, where a package is required instead, or is imported beforehand if it can't be.
 */
export async function awaitPackages(bundled: string): Promise<{ code: string; onDemand: string[] }> {
  const importOf = (url: string): string => `await ${PACKAGES}.importPackage(${JSON.stringify(url)});`;
  const onDemand: string[] = [];
  const code = bundled.replace(LOAD_CALL, (call, indent, literal) => {
    const url = JSON.parse(literal);
    if (indent) onDemand.push(url);
    return indent ? call : importOf(url);
  });
  const mustWait = await Promise.all(onDemand.map(hasTopLevelAwait));
  const beforehand = onDemand.filter((_, index) => mustWait[index]).map(importOf);
  return { code: code.replace(/^(#!.*\n)?/, (hashbang) => hashbang + beforehand.join("")), onDemand };
}
