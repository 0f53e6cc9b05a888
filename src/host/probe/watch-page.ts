import type { PageReport } from "../../rules/page-rules.ts";
import { watchSandbox } from "./watch-sandbox.ts";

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

/** A failed load doesn't bubble, and throws nothing. */
function watchLoads(report: (report: PageReport) => void): void {
  function check({ target }: Event): void {
    const url = target instanceof Element && (target.getAttribute("src") ?? target.getAttribute("href"));
    if (!url || URL.canParse(url) || !URL.canParse(url, document.baseURI)) return;
    if (new URL(url, document.baseURI).origin === origin) report({ kind: "relative-url", url });
  }
  addEventListener("error", check, { capture: true });
}

/** Call before the widget's own scripts, and after any `document.open()`, which drops the window's listeners. */
export function watchPage(report: (report: PageReport) => void): void {
  watchConsole(report);
  watchLoads(report);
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
