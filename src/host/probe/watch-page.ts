import { watchSandbox } from "./watch-sandbox.ts";

/** Something that happened inside a widget's page, which its author would otherwise need devtools to see. */
export type PageReport =
  | { kind: "console"; level: "log" | "info" | "warn" | "error" | "debug"; text: string; stack?: string }
  | { kind: "error"; text: string; stack?: string }
  | { kind: "csp"; directive: string; blocked: string; stack?: string }
  // `inPlace` marks a link that would open in the widget's own frame.
  | { kind: "blocked"; what: "popup" | "form" | "download" | "dialog"; text: string; inPlace?: boolean }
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
/** zod tests for eval with `new Function("")`, and copes with a refusal. */
const EMPTY_FUNCTION = /^\(?(function )?anonymous\(\s*\) \{\s*\}\)?$/;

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

/** Call before the widget's own scripts, and after any `document.open()`, which drops the window's listeners. */
export function watchPage(report: (report: PageReport) => void): void {
  watchConsole(report);
  watchSandbox((what, text, link) => report({ kind: "blocked", what, text: text.slice(0, 200), ...link }));
  addEventListener("error", (event) => {
    // The browser's notice that it put off a callback to the next frame. Nothing failed.
    if (event.message?.startsWith("ResizeObserver loop")) return;
    const stack = event.error?.stack?.includes("\n")
      ? event.error.stack
      : position(event.filename, event.lineno, event.colno);
    report({ kind: "error", text: describe(event.error ?? event.message).slice(0, MAX_TEXT), stack });
  });
  addEventListener("unhandledrejection", ({ reason }) => {
    report({ kind: "error", text: describe(reason).slice(0, MAX_TEXT), stack: reason?.stack });
  });
  addEventListener("securitypolicyviolation", (event) => {
    if (event.blockedURI === "eval" && EMPTY_FUNCTION.test(event.sample)) return;
    const stack = position(event.sourceFile, event.lineNumber, event.columnNumber);
    report({ kind: "csp", directive: event.effectiveDirective, blocked: event.blockedURI.slice(0, 500), stack });
  });
}
