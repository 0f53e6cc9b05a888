// The process in which a build starts its output. It loads no SDK, as the output brings its own.
import { pathToFileURL } from "node:url";
import { inspect as show } from "node:util";
import { type Inspection, inspect } from "../../runtime/mcp/inspect.ts";
import { VALIDATION_HOOK, validationGlobal } from "../../runtime/mcp/validation-hook.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { observeFiles } from "./file-access.ts";

export interface ErrorData {
  name?: string;
  message: string;
  code?: string;
  path?: string;
  /** The "at …" lines of its stack. */
  frames: string[];
  missingExport?: { specifier: string; name: string };
  cause?: ErrorData;
}

export type FromValidator =
  | { type: "inspected"; inspection: Inspection }
  | { type: "failed" | "uncaught"; error: ErrorData }
  | { type: "unset-variable"; name: string }
  | { type: "read"; path: string };

const MAX_CAUSES = 3;
/** Node has no code for this error, and words it one way for ES modules and another for CommonJS. */
const MISSING_EXPORT = [
  /^The requested module '(?<specifier>.+)' does not provide an export named '(?<name>.+)'/,
  /^Named export '(?<name>.+)' not found\. The requested module '(?<specifier>.+?)'/,
];

// Hidden from the app, as libraries take `process.send` for a sign of a process manager.
const sendToParent = process.send?.bind(process);
process.send = undefined;
const send = (message: FromValidator): unknown => sendToParent?.(message, () => {});

/** Not the stack's whole text: Node may put a line of minified source at its top. */
function errorData(error: unknown, depth = 0): ErrorData {
  if (!(error instanceof Error)) return { message: show(error, { depth: 1 }), frames: [] };
  const { name, message, stack = "", code, path } = error as NodeJS.ErrnoException;
  const cause = error instanceof AggregateError ? error.errors[0] : error.cause;
  return {
    name,
    message,
    code: code && String(code),
    path: path && String(path),
    frames: stack.split("\n").filter((line) => /^\s+at /.test(line)),
    missingExport: MISSING_EXPORT.map((form) => form.exec(message)?.groups as ErrorData["missingExport"]).find(Boolean),
    cause: cause !== undefined && depth < MAX_CAUSES ? errorData(cause, depth + 1) : undefined,
  };
}

/** Reports each variable that the app or its packages read and find unset. */
function observeVariables(): void {
  const { env } = process;
  const seen = new Set<string>();
  function note(name: string | symbol, trap: (...args: never[]) => unknown): void {
    if (typeof name !== "string" || name in env || seen.has(name)) return;
    const caller: { stack?: string } = {};
    Error.captureStackTrace(caller, trap);
    // Node reads its own settings from here too.
    if (/[( ]node:/.test(String(caller.stack).split("\n")[1] ?? "")) return;
    seen.add(name);
    send({ type: "unset-variable", name });
  }
  process.env = new Proxy(env, {
    get: function get(_, name) {
      note(name, get);
      return Reflect.get(env, name);
    },
    has: function has(_, name) {
      note(name, has);
      return name in env;
    },
    ownKeys: function ownKeys() {
      note("*", ownKeys);
      return Reflect.ownKeys(env);
    },
    set: (_, name, value) => Reflect.set(env, name, value),
  });
}

/** The built server hands over its app in place of serving it, so that it needs no port and no token. */
function loadBuild(file: string): Promise<Runtime> {
  return new Promise((resolve, reject) => {
    validationGlobal[VALIDATION_HOOK] = (loading) => {
      resolve(loading);
      return new Promise(() => {});
    };
    import(pathToFileURL(file).href).catch(reject);
  });
}

async function inspectBuild(file: string): Promise<void> {
  observeVariables();
  observeFiles(({ kind, path }) => ["read", "lookup", "list"].includes(kind) && send({ type: "read", path }));
  try {
    const runtime = await loadBuild(file);
    // A factory that returns one server twice fails only the second time.
    await runtime.createServer({ era: "legacy", neededTools: [] });
    send({ type: "inspected", inspection: await inspect(runtime) });
  } catch (error) {
    send({ type: "failed", error: errorData(error) });
  }
}

process.on("uncaughtException", (error) => send({ type: "uncaught", error: errorData(error) }));
process.on("unhandledRejection", (error) => send({ type: "uncaught", error: errorData(error) }));
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
process.on("message", inspectBuild);
