/** Something that happened inside a widget's page, which its author would otherwise need devtools to see. */
export type PageReport =
  | { kind: "console"; level: "log" | "info" | "warn" | "error" | "debug"; text: string; stack?: string }
  | { kind: "error"; text: string; stack?: string }
  | { kind: "csp"; directive: string; blocked: string; stack?: string }
  | { kind: "blocked"; what: "popup" | "form" | "download" | "dialog"; text: string }
  // The dev shell alone sends these. It completes the handshake for a widget that doesn't, to stay reloadable.
  | { kind: "no-handshake" }
  | { kind: "reloaded" };

declare global {
  interface Window {
    /** Set by our own host in a widget's frame. The dev shell passes its nested widget's reports to it. */
    __mcpAppReport?: (report: PageReport) => void;
  }
}

const MAX_TEXT = 2000;

function describe(value: unknown): string {
  if (typeof value === "string") return value;
  if (value instanceof Error) return `${value.name}: ${value.message}`;
  if (value instanceof Element) return value.outerHTML;
  try {
    return JSON.stringify(value) ?? String(value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}

function position(file: string, line: number, column: number): string | undefined {
  return file ? `    at ${file}:${line}:${column}` : undefined;
}

function watchConsole(report: (report: PageReport) => void): void {
  for (const level of ["log", "info", "warn", "error", "debug"] as const) {
    const original = console[level];
    console[level] = (...args: unknown[]): void => {
      original.apply(console, args);
      // ext-apps traces every bridge message at this level.
      if (level === "debug" && /^(Parsed message|Sending message|Ignoring )/.test(String(args[0]))) return;
      report({
        kind: "console",
        level,
        text: args.map(describe).join(" ").slice(0, MAX_TEXT),
        stack: new Error().stack,
      });
    };
  }
}

/** Reports what the minimal sandbox drops in silence. */
function watchSandbox(report: (report: PageReport) => void): void {
  for (const [name, what] of [
    ["open", "popup"],
    ["alert", "dialog"],
    ["confirm", "dialog"],
    ["prompt", "dialog"],
  ] as const) {
    const original = window[name] as (...args: unknown[]) => unknown;
    Object.assign(window, {
      [name]: (...args: unknown[]): unknown => {
        report({ kind: "blocked", what, text: `${name}(${describe(args[0] ?? "").slice(0, 200)})` });
        return original.apply(window, args);
      },
    });
  }
  // A download link is usually clicked from code without ever joining the document.
  const click = HTMLAnchorElement.prototype.click;
  HTMLAnchorElement.prototype.click = function (this: HTMLAnchorElement): void {
    if (!this.isConnected) reportLink(this);
    click.call(this);
  };
  function reportLink(link: HTMLAnchorElement): void {
    if (link.hasAttribute("download"))
      report({ kind: "blocked", what: "download", text: link.download || link.href.slice(0, 200) });
    else if (link.target === "_blank") report({ kind: "blocked", what: "popup", text: link.href.slice(0, 200) });
  }
  // On the window, in the bubble phase: by then the page has had its chance to handle the event.
  addEventListener("click", (event) => {
    if (event.defaultPrevented || !(event.target instanceof Element)) return;
    const link = event.target.closest("a");
    if (link instanceof HTMLAnchorElement) reportLink(link);
    const button = event.target.closest<HTMLButtonElement>("button, input");
    if (button?.form && button.type === "submit") report({ kind: "blocked", what: "form", text: "a submit button" });
  });
}

/** Call before the widget's own scripts, and after any `document.open()`, which drops the window's listeners. */
export function watchPage(report: (report: PageReport) => void): void {
  watchConsole(report);
  watchSandbox(report);
  addEventListener("error", (event) => {
    const stack = event.error?.stack?.includes("\n")
      ? event.error.stack
      : position(event.filename, event.lineno, event.colno);
    report({ kind: "error", text: describe(event.error ?? event.message).slice(0, MAX_TEXT), stack });
  });
  addEventListener("unhandledrejection", ({ reason }) => {
    report({ kind: "error", text: describe(reason).slice(0, MAX_TEXT), stack: reason?.stack });
  });
  addEventListener("securitypolicyviolation", (event) => {
    const stack = position(event.sourceFile, event.lineNumber, event.columnNumber);
    report({ kind: "csp", directive: event.effectiveDirective, blocked: event.blockedURI.slice(0, 500), stack });
  });
}
