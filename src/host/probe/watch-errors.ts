import type { Reporter } from "../../diagnostics/rules/page-rules.ts";
import { describe, isError, truncate } from "./describe.ts";
import { onHostMessage } from "./spy.ts";

type Handler = (...args: unknown[]) => unknown;

/** Deep enough to reach the widget's own code from inside a framework. */
const STACK_FRAMES = 30;
/** How ext-apps turns down a bad call of one of the widget's tools. */
const INVALID_TOOL_CALL = /^(Invalid input for tool |Tool .* (not found|is disabled)$)/;
/** How Chromium, Firefox and Safari word the TypeError of a failed fetch. */
const NETWORK_FAILURE = /^(Failed to fetch|NetworkError when|Load failed)/;

/** One error may be thrown, logged and thrown again. */
const reported = new WeakSet<object>();

export function position(file: string, line: number, column: number): string | undefined {
  return file ? `    at ${file}:${line}:${column}` : undefined;
}

function stackOf(thrown: unknown): string | undefined {
  const stack = (thrown as Error | undefined)?.stack;
  return typeof stack === "string" && /:\d+:\d+/.test(stack) ? stack : undefined;
}

function reportThrown(report: Reporter, thrown: unknown, thrownAt?: string): void {
  if (isError(thrown)) reported.add(thrown);
  report({ kind: "uncaught-error", text: truncate(describe(thrown)), stack: stackOf(thrown) ?? thrownAt });
}

/** An error with a code is a refusal by the host, the server or the browser, or the widget's own refusal of a request. */
function hasCode(thrown: unknown): boolean {
  return typeof (thrown as { code?: unknown } | undefined)?.code === "number";
}

function catchFailures(handler: Handler, onFailure: (thrown: unknown) => void): Handler {
  return function (this: unknown, ...args: unknown[]): unknown {
    try {
      const outcome = handler.apply(this, args);
      if (outcome instanceof Promise) outcome.catch(onFailure);
      return outcome;
    } catch (thrown) {
      onFailure(thrown);
      throw thrown;
    }
  };
}

/**
 * The MCP SDK catches what a handler throws, and tells nobody. A widget may hold its own minified copy, which can't be
 * reached from here. But each version looks its handler up in a Map, by the method's name, as the message arrives.
 */
function watchHandlers(report: Reporter): void {
  const { get } = Map.prototype;
  const restore = (): void => void Object.assign(Map.prototype, { get });
  onHostMessage((method) => {
    function onFailure(thrown: unknown): void {
      const isRefusal = isError(thrown) && (hasCode(thrown) || INVALID_TOOL_CALL.test(thrown.message));
      if (method !== "tools/call" || !isRefusal) reportThrown(report, thrown);
    }
    Map.prototype.get = function (key: unknown): unknown {
      const value = get.call(this, key);
      if (key !== method || typeof value !== "function") return value;
      restore();
      return catchFailures(value, onFailure);
    };
    setTimeout(restore);
  });
}

/** Errors that a correct widget may log: a failed tool, request or fetch. */
function isExpectedFailure(error: Error): boolean {
  return hasCode(error) || /^(Tool|Sdk)Error$/.test(error.name) || NETWORK_FAILURE.test(error.message);
}

/** Frameworks catch what a component throws, and log it. `loggedAt` is the frame that called the console. */
export function reportLogged(report: Reporter, values: unknown[], loggedAt: string | undefined): void {
  const error = values.find(isError);
  if (!error || isExpectedFailure(error) || reported.has(error) || reported.has(error.cause as object)) return;
  reported.add(error);
  const isBug = /^(Type|Reference|Range)Error$/.test(error.name);
  report({ kind: "logged-error", text: truncate(describe(error)), stack: stackOf(error), isBug, loggedAt });
}

export function watchErrors(report: Reporter): void {
  Object.assign(Error, { stackTraceLimit: STACK_FRAMES });
  watchHandlers(report);
  addEventListener("error", ({ error, message, filename, lineno, colno }) => {
    // The browser's notice that it put off a callback to the next frame. Nothing failed.
    if (message?.startsWith("ResizeObserver loop")) return;
    reportThrown(report, error ?? message?.replace(/^Uncaught /, ""), position(filename, lineno, colno));
  });
  addEventListener("unhandledrejection", ({ reason }) => reportThrown(report, reason));
}
