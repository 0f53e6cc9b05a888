/** Runs `spy` before each call of a method, if this browser has it. */
export function spyOn<Owner extends object>(
  owner: Owner | undefined,
  name: keyof Owner,
  spy: (self: Owner, ...args: unknown[]) => void,
): void {
  const original = owner?.[name];
  if (!owner || typeof original !== "function") return;
  Object.assign(owner, {
    [name](this: Owner, ...args: unknown[]): unknown {
      spy(this, ...args);
      return original.apply(this, args);
    },
  });
}

/** Where the page's code is now. The probe's own frames lie in no source file, and so are never shown. */
export function currentStack(): string | undefined {
  return new Error().stack;
}

/** Listens for each JSON-RPC request and notification for the widget, ahead of the widget's own listeners. */
export function onHostMessage(listener: (method: string) => void): void {
  addEventListener("message", ({ data }) => {
    if (data?.jsonrpc === "2.0" && typeof data.method === "string") listener(data.method);
  });
}

/** Where the page made each request, by URL. With dev's wrapper around `fetch`, the browser names only the wrapper. */
export const requestStacks = new Map<string, string | undefined>();
