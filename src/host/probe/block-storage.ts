type View = Window & typeof globalThis;

declare global {
  interface Window {
    /** Set by our own host under the fault "no-storage", for the frames that the dev shell nests in a widget's. */
    __mcpAppBlockStorage?: (view: View) => void;
  }
}

/** Makes storage throw as Chromium does in a frame without allow-same-origin, which our own sandbox can't do without. */
export function blockStorage(view: View): void {
  const refuse = (what: string) => (): never => {
    const message = `${what}: The document is sandboxed and lacks the 'allow-same-origin' flag.`;
    throw Object.assign(new view.DOMException(message, "SecurityError"), { stack: new Error(message).stack });
  };
  for (const name of ["localStorage", "sessionStorage", "caches"]) {
    const get = refuse(`Failed to read the '${name}' property from 'Window'`);
    Object.defineProperty(view, name, { configurable: true, get });
  }
  Object.defineProperty(view.document, "cookie", {
    configurable: true,
    get: refuse("Failed to read the 'cookie' property from 'Document'"),
    set: refuse("Failed to set the 'cookie' property on 'Document'"),
  });
  view.IDBFactory.prototype.open = refuse("Failed to execute 'open' on 'IDBFactory'");
}
