// Node runs all of a file's imports before its first line, and so would run a bundle's packages before any of the
// user's modules. Each package is therefore replaced by a stand-in module, which esbuild puts in the package's place
// in the order, and which loads it there. The other half is in dev/upstream/worker/packages.ts.
import { fileURLToPath } from "node:url";
import type { OnResolveResult, Plugin } from "esbuild";
import { esbuild } from "../../support/esbuild.ts";

const NAMESPACE = "package";
const PACKAGES = "__mcpAppPackages";
const LOAD_CALL = new RegExp(`^( *)${PACKAGES}\\.requirePackage\\((".*")\\);$`, "gm");

/** The stand-in's modules. Its exports go through CommonJS, from which esbuild reads them at each use, so they stay live. */
const PARTS: Record<string, (url: string) => string> = {
  module: () => `import "load"; export * from "exports"; export { default } from "exports";`,
  load: (url) => `${PACKAGES}.requirePackage(${JSON.stringify(url)}); export {};`,
  exports: (url) => `module.exports = ${PACKAGES}.exportsOf(${JSON.stringify(url)});`,
};

export interface OrderedCode {
  code: string;
  /** The packages that it imports as it starts, as URLs. */
  packages: string[];
}

export function standInFor(url: string, part = "module"): OnResolveResult {
  // esbuild makes names from the path, and reads a module's format from its ending.
  return { namespace: NAMESPACE, path: `${url}/${part}`, pluginData: { url, part } };
}

export function isStandIn(input: string): boolean {
  return input.startsWith(`${NAMESPACE}:`);
}

/** It must come before any plugin that resolves packages. */
export const standInsPlugin: Plugin = {
  name: "package-stand-ins",
  setup(build) {
    const all = { filter: /^/, namespace: NAMESPACE };
    build.onResolve(all, ({ path, pluginData }) => standInFor(pluginData.url, path));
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
 * Turns each stand-in's load into a real `import()`, keeping every line where it is. esbuild is not shown that
 * `await`, as it would then make modules that load on demand asynchronous, and those hang in a cycle. Such a module
 * lies indented in a function, where a package is required instead, or is imported beforehand if it can't be.
 */
export async function awaitPackages(bundled: string): Promise<OrderedCode> {
  const importOf = (url: string): string => `await ${PACKAGES}.importPackage(${JSON.stringify(url)});`;
  const packages: string[] = [];
  const onDemand: string[] = [];
  const code = bundled.replace(LOAD_CALL, (call, indent, literal) => {
    const url = JSON.parse(literal);
    (indent ? onDemand : packages).push(url);
    return indent ? call : importOf(url);
  });
  const mustWait = await Promise.all(onDemand.map(hasTopLevelAwait));
  const beforehand = onDemand.filter((_, index) => mustWait[index]).map(importOf);
  return { code: code.replace(/^(#!.*\n)?/, (hashbang) => hashbang + beforehand.join("")), packages };
}
