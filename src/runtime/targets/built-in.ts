/** Not an import, which would keep a fetch build from loading where Node's modules are missing. */
export const builtIn = ((id: string) => globalThis.process?.getBuiltinModule?.(id)) as typeof process.getBuiltinModule;
