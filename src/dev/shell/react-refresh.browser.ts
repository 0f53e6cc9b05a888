// Runs in a live React widget, before React does.
import * as runtime from "react-refresh/runtime";
import { type HotModule, MODULES_GLOBAL, REFRESH_GLOBAL } from "../../protocol/dev-marks.ts";

type Exports = Record<string, unknown>;
type Factory = (module: { exports: Exports }, require: (specifier: string) => unknown) => void;

const captured = new Map<string, Record<string, Exports>>();
const factories = new Map<string, Factory>();

function importOf(id: string, specifier: string): unknown {
  const library = (Reflect.get(globalThis, MODULES_GLOBAL) as Record<string, Exports> | undefined)?.[specifier];
  const bindings = captured.get(id)?.[specifier];
  const found = library ?? (bindings?.["*"] as Exports | undefined) ?? bindings;
  if (!found) throw new Error(`${specifier} is not in the running page.`);
  return Object.create(found, {
    __esModule: { value: true },
    ...Object.getOwnPropertyDescriptors(found),
    ...(!("default" in found) && { default: { value: found, enumerable: true } }),
  });
}

/** Whether the running copy of the file has imported all that the new one does. */
function hasImports(id: string, { imports }: HotModule): boolean {
  const running = captured.get(id);
  const has = (specifier: string, name: string): boolean => name in (running?.[specifier] ?? {});
  return (
    running !== undefined &&
    Object.entries(imports).every(([specifier, names]) => names.every((name) => has(specifier, name)))
  );
}

/** Runs a new copy of a file. Returns whether it exports only components: its importers keep all else from the old copy. */
function rerun(id: string, { script }: HotModule): boolean {
  const element = Object.assign(document.createElement("script"), { textContent: script });
  document.head.append(element);
  element.remove();
  const module = { exports: {} };
  factories.get(id)?.(module, (specifier) => importOf(id, specifier));
  factories.delete(id);
  const exported = Object.entries(module.exports);
  return (
    exported.length > 0 &&
    exported.every(([name, value]) => /^([A-Z]|default$)/.test(name) && runtime.isLikelyComponentType(value))
  );
}

const refresh = {
  register: runtime.register,
  signature: runtime.createSignatureFunctionForTransform,
  capture: (id: string, imports: Record<string, Exports>): void => void captured.set(id, imports),
  define: (id: string, factory: Factory): void => void factories.set(id, factory),
  /** Returns false when the page must be mounted anew instead. */
  apply(modules: Record<string, HotModule>): boolean {
    const changed = Object.entries(modules);
    try {
      if (
        !changed.every(([id, module]) => hasImports(id, module)) ||
        !changed.every(([id, module]) => rerun(id, module))
      )
        return false;
      return runtime.performReactRefresh() !== null;
    } catch {
      return false;
    }
  },
};

export type RefreshRuntime = typeof refresh;

runtime.injectIntoGlobalHook(window);
Reflect.set(globalThis, REFRESH_GLOBAL, refresh);
