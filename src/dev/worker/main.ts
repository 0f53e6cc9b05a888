// The process that runs the user's server. It starts as a spare, with the SDK loaded, and ends with the first version
// that leaves something behind.
import module from "node:module";
import { setImmediate as nextTurn } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import type { Transport } from "@modelcontextprotocol/server";
import type { PackagesAhead } from "../../compiler/server/dev-server-bundle.ts";
import { safetyFindings } from "../../runtime/define/safety-rules.ts";
import { serveConnection } from "../../runtime/mcp/connection.ts";
import { inspect } from "../../runtime/mcp/inspect.ts";
import { createRuntime, type Runtime } from "../../runtime/runtime.ts";
import { provideWidgets } from "../../runtime/widgets/widget-source.ts";
import { type HttpServer, listen } from "./http.ts";
import { openInspector } from "./inspector.ts";
import type { ToWorker } from "./messages.ts";
import { preparePackages, providePackages } from "./packages.ts";
import { describeError, exit, obeyParent, report, send } from "./send.ts";
import { shutDown } from "./shutdown.ts";
import { watchTraces } from "./traces.ts";
import { warmUp } from "./warm-up.ts";
import { FetchedWidgets } from "./widgets.ts";

/** Node never frees a module, so each version stays in memory. */
const MOST_HEAP_BYTES = 256 * 2 ** 20;

const widgets = new FetchedWidgets();
let runtime: Runtime;
let connection: Promise<Transport> | undefined;
let loads = 0;
let isFull = false;
let setting: Promise<HttpServer> | undefined;
let hasTraces: (() => boolean) | undefined;

function setUp(): Promise<HttpServer> {
  setting ??= listen().then((http) => {
    provideWidgets(widgets);
    providePackages();
    process.setSourceMapsEnabled(true);
    return http;
  });
  return setting;
}

async function load(file: string, inert: string[]): Promise<void> {
  // The query has Node run a file again that it has run before.
  const url = `${pathToFileURL(file).href}${loads++ > 0 ? `?${loads}` : ""}`;
  try {
    const http = await setUp();
    for (const inertUrl of inert) await import(inertUrl);
    // From here on, any change to the process is the user's.
    hasTraces ??= watchTraces();
    const app: unknown = (await import(url)).default;
    const copiedWidgets = [...widgets.taken];
    runtime = createRuntime({ app, widgets, report });
    // A factory that throws, or gives one server twice, must not replace a version that works.
    for (const neededTools of [undefined, []]) await runtime.createServer({ era: "legacy", neededTools });
    const isSafe = !runtime.definition || safetyFindings(runtime.definition, widgets.names()).length === 0;
    send({ type: "loaded", loaded: { outcome: "loaded", endpoint: await http.serve(runtime), isSafe }, copiedWidgets });
  } catch (error) {
    send({ type: "loaded", loaded: { outcome: "failed", cause: describeError(error) }, copiedWidgets: [] });
  }
  const { heapUsed, external } = process.memoryUsage();
  isFull = heapUsed + external > MOST_HEAP_BYTES;
}

function sendTraces(): void {
  send({ type: "traces", isClean: !isFull && hasTraces?.() === false });
}

async function vacate(): Promise<void> {
  const closing = connection;
  connection = undefined;
  (await closing)?.onclose?.();
  widgets.taken.clear();
  // A call that was just cancelled has yet to hear of it.
  await nextTurn();
  sendTraces();
}

/** The connection of `dev --stdio`. Its messages are JSON text, as they are on a built server's stdout. */
async function openConnection(): Promise<Transport> {
  const transport: Transport = {
    start: async () => {},
    close: async () => {},
    send: async (message) => send({ type: "rpc", json: JSON.stringify(message) }),
  };
  await serveConnection(runtime, transport);
  return transport;
}

async function preload(packages: PackagesAhead): Promise<void> {
  const isSpare = (): boolean => loads === 0;
  await setUp();
  if (isSpare()) await warmUp();
  await preparePackages(packages, isSpare);
  (module as { flushCompileCache?(): void }).flushCompileCache?.();
}

async function sendInspection(): Promise<void> {
  const inspection = await inspect(runtime).catch((error: unknown) => void report({ type: "error", error }));
  send({ type: "inspected", inspection });
}

function receive(message: ToWorker): unknown {
  switch (message.type) {
    case "preload":
      return setImmediate(preload, message.packages);
    case "open-inspector":
      return openInspector().then((url) => send({ type: "inspector", url }));
    case "load":
      return load(message.file, message.inert);
    case "inspect":
      return sendInspection();
    case "widgets":
      return widgets.update(message.names, message.texts);
    case "rpc":
      connection ??= openConnection();
      return connection.then((transport) => transport.onmessage?.(JSON.parse(message.json)));
    case "ping":
      return send({ type: "pong" });
    case "look-for-traces":
      return sendTraces();
    case "vacate":
      return vacate();
    case "stop":
      return shutDown((error) => report({ type: "error", error })).then(() => exit(0));
  }
}

obeyParent(receive);
