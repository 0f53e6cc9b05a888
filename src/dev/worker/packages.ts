// Loads the bundle's packages. This is the worker's half of compiler/server/ordered-imports.ts.
import { createRequire, isBuiltin } from "node:module";
import { fileURLToPath } from "node:url";
import { isModuleNamespaceObject } from "node:util/types";
import type { Preloads } from "../../compiler/server/dev-server-bundle.ts";
import type { ImportedName } from "../../compiler/server/imported-names.ts";
import type { BundleToLoad } from "./messages.ts";
import { withResolveCache } from "./resolve-cache.ts";

type Namespace = Record<string, unknown>;

const require = createRequire(import.meta.url);
const namespaces = new Map<string, Namespace>();
let importedNames: ImportedName[] = [];

/** Node's own error would point into the bundle, and it doesn't see the imports that go through a stub. */
function missingExport({ specifier, name, place }: ImportedName, namespace: Namespace): SyntaxError {
  const fix = name in Object(namespace.default) ? `. Import its default export, and take ${name} from that.` : "";
  const error = new SyntaxError(`The requested module '${specifier}' does not provide an export named '${name}'${fix}`);
  error.stack = `${error}\n    at ${place}`;
  return error;
}

function register(url: string, namespace: Namespace): void {
  const lacks = (candidate: string, name: string): boolean => {
    const loaded = candidate === url ? namespace : namespaces.get(candidate);
    return loaded !== undefined && !(name in loaded);
  };
  const missing = importedNames.find(
    ({ name, candidates = [url], ...imported }) =>
      imported.url === url && candidates.every((each) => lacks(each, name)),
  );
  if (missing) throw missingExport(missing, namespace);
  namespaces.set(url, namespace);
}

async function importPackage(url: string): Promise<void> {
  if (!namespaces.has(url)) register(url, await import(url));
}

function requirePackage(url: string): void {
  if (namespaces.has(url)) return;
  const exported = require(fileURLToPath(url));
  register(url, isModuleNamespaceObject(exported) ? exported : { ...exported, default: exported });
}

/** A package's exports, live, in the form that esbuild takes for those of an ES module. */
function exportsOf(url: string): object {
  const namespace = namespaces.get(url) as Namespace;
  const exported = Object.defineProperty({}, "__esModule", { value: true });
  for (const name of Object.keys(namespace).filter((key) => key !== "__esModule"))
    Object.defineProperty(exported, name, { enumerable: true, get: () => namespace[name] });
  return exported;
}

/** Runs the packages that come before the user's code, and lets the bundle's stubs load the others. */
export async function loadPackages(bundle: BundleToLoad): Promise<void> {
  importedNames = bundle.importedNames;
  Object.defineProperty(globalThis, "__mcpAppPackages", { value: { importPackage, requirePackage, exportsOf } });
  const builtins = importedNames.map(({ url }) => url).filter(isBuiltin);
  await withResolveCache(async () => {
    for (const url of [...builtins, ...bundle.preloads.run]) await importPackage(url);
  });
  // These may register hooks of their own.
  for (const url of bundle.leading) await importPackage(url);
}

function moduleUrl(code: string): string {
  return `data:text/javascript,${encodeURIComponent(code)}`;
}

/** Has Node find, read and compile a package's ES modules. None runs, as the import before them throws. */
function compileOnly(url: string): Promise<unknown> {
  return import(moduleUrl(`import ${JSON.stringify(moduleUrl("throw 0"))}; import ${JSON.stringify(url)};`));
}

/** A package that fails here fails again when the bundle imports it, and is reported then. */
export function preloadPackages({ run, compile }: Preloads, isSpare: () => boolean): Promise<void> {
  return withResolveCache(async () => {
    for (const url of run) if (isSpare()) await import(url).catch(() => {});
    for (const url of compile) if (isSpare()) await compileOnly(url).catch(() => {});
  });
}
