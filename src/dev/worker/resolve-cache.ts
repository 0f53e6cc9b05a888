import module from "node:module";

interface Context {
  parentURL?: string;
  conditions: Iterable<string>;
}

type Resolve = (specifier: string, context: Context) => object;
type RegisterHooks = (hooks: { resolve(specifier: string, context: Context, next: Resolve): object }) => {
  deregister(): void;
};

/**
 * Has Node resolve each file only once while `load` runs. Node 22 and later parse a package's `exports` again at every
 * relative import in it, which is two thirds of the time that Drizzle takes to load. Node 20 has no such hook, nor need.
 */
export async function withResolveCache(load: () => Promise<void>): Promise<void> {
  const resolved = new Map<string, object>();
  const hooks = (module as { registerHooks?: RegisterHooks }).registerHooks?.({
    resolve(specifier, context, next) {
      const { parentURL, conditions } = context;
      const isRelativeImport = /^\.\.?\//.test(specifier) && [...conditions].includes("import");
      if (!isRelativeImport || !parentURL?.startsWith("file:")) return next(specifier, context);
      const url = new URL(specifier, parentURL).href;
      const result = resolved.get(url) ?? next(specifier, context);
      resolved.set(url, result);
      return { ...result, shortCircuit: true };
    },
  });
  await load().finally(() => hooks?.deregister());
}
