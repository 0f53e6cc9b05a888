// The worker's half of compiler/ordered-imports.ts: the bundle gets its packages from here.
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { isModuleNamespaceObject } from "node:util/types";
import type { PackagesAhead } from "../../compiler/server/dev-server-bundle.ts";

const require = createRequire(import.meta.url);
const namespaces = new Map<string, object>();

async function importPackage(url: string): Promise<void> {
  namespaces.set(url, await import(url));
}

function requirePackage(url: string): void {
  if (namespaces.has(url)) return;
  const exported = require(fileURLToPath(url));
  namespaces.set(url, isModuleNamespaceObject(exported) ? exported : { ...exported, default: exported });
}

/** A package's exports, live, in the form that esbuild takes for those of an ES module. */
function exportsOf(url: string): object {
  const namespace = namespaces.get(url) as Record<string, unknown>;
  const exported = Object.defineProperty({}, "__esModule", { value: true });
  for (const name of Object.keys(namespace).filter((key) => key !== "__esModule"))
    Object.defineProperty(exported, name, { enumerable: true, get: () => namespace[name] });
  return exported;
}

export function providePackages(): void {
  Object.defineProperty(globalThis, "__mcpAppPackages", { value: { importPackage, requirePackage, exportsOf } });
}

function moduleUrl(code: string): string {
  return `data:text/javascript,${encodeURIComponent(code)}`;
}

/** Has Node find, read and compile a package's ES modules. None runs, as the import before them throws. */
function compileOnly(url: string): Promise<unknown> {
  return import(moduleUrl(`import ${JSON.stringify(moduleUrl("throw 0"))}; import ${JSON.stringify(url)};`));
}

/** Does what can be done ahead with no effect. A failure shows when the bundle itself imports the package. */
export async function preparePackages({ inert, others }: PackagesAhead, isSpare: () => boolean): Promise<void> {
  for (const url of inert) if (isSpare()) await import(url).catch(() => {});
  for (const url of others) if (isSpare()) await compileOnly(url).catch(() => {});
}
