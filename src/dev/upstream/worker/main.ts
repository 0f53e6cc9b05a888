// The process that runs one version of the user's server. It starts as a spare, with the SDK loaded, and ends with that version.
import module from "node:module";
import { pathToFileURL } from "node:url";
import type { JSONRPCMessage, Tool, Transport } from "@modelcontextprotocol/server";
import { serveConnection } from "../../../runtime/connection.ts";
import { inspect } from "../../../runtime/inspect.ts";
import { createRuntime, type Runtime, type RuntimeOptions } from "../../../runtime/runtime.ts";
import type { RuntimeEvent } from "../../../runtime/runtime-event.ts";
import { safetyFindings } from "../../../runtime/safety-rules.ts";
import { embeddedWidgets, provideWidgets } from "../../../runtime/widget-source.ts";
import { shortHash } from "../../../support/hash.ts";
import { addLiveChannel } from "../../proxy/channel.ts";
import { HeldPolls } from "../../proxy/held-polls.ts";
import { DevWidgets } from "./dev-widgets.ts";
import { abortHttp, requestDetails, serveHttp } from "./http.ts";
import { devHttpApp } from "./http-app.ts";
import type { ServerCode, ToWorker } from "./messages.ts";
import { describeError, send } from "./send.ts";
import { standIn } from "./stand-in.ts";
import { warmUp } from "./warm-up.ts";

const widgets = new DevWidgets();
const polls = new HeldPolls();
let app: { runtime: Runtime; plainRuntime: Runtime; fetch(request: Request): Promise<Response> };
let connection: Promise<Transport> | undefined;
let isSpare = true;
let readOnlyTools: Promise<string[]> | undefined;

function report(event: RuntimeEvent): void {
  send({ type: "event", event: event.type === "error" ? { ...event, error: describeError(event.error) } : event });
}

const standingIn: RuntimeOptions = { app: standIn, widgets: embeddedWidgets({}), report };

async function listReadOnlyTools(): Promise<string[]> {
  const tools: Tool[] = JSON.parse((await inspect(app.plainRuntime)).lists.tools);
  return tools.filter((tool) => tool.annotations?.readOnlyHint).map((tool) => tool.name);
}

const addLiveReload: RuntimeOptions["extend"] = (server, { requestInfo }) => {
  const details = requestInfo && requestDetails.get(requestInfo);
  if (details?.plain) return;
  addLiveChannel(server, {
    project: shortHash(process.cwd()),
    polls,
    readOnlyTools: () => (readOnlyTools ??= listReadOnlyTools()),
    supportsApps: details?.supportsApps,
    compileErrorOf: (uri) => widgets.errorOf(app.runtime.catalog.nameOf(uri)),
    onReports: (uri, reports) => send({ type: "page-reports", uri, reports }),
  });
};

async function load(code: ServerCode, live: boolean): Promise<void> {
  isSpare = false;
  widgets.toleratesErrors = live;
  provideWidgets(widgets);
  process.setSourceMapsEnabled(true);
  try {
    const options: RuntimeOptions = code
      ? { app: (await import(pathToFileURL(code).href)).default, widgets, report }
      : standingIn;
    const copiedWidgets = [...widgets.peeked];
    const plainRuntime = createRuntime(options);
    const runtime = live && code ? createRuntime({ ...options, extend: addLiveReload }) : plainRuntime;
    // A factory that throws, or gives one server twice, must not replace a version that works.
    for (const neededTools of [undefined, []]) await runtime.createServer({ era: "legacy", neededTools });
    app = { runtime, plainRuntime, fetch: await devHttpApp(runtime, live) };
    send({ type: "loaded", copiedWidgets });
  } catch (error) {
    send({ type: "loaded", failure: describeError(error), copiedWidgets: [...widgets.peeked] });
  }
}

async function receiveRpc(message: JSONRPCMessage): Promise<void> {
  connection ??= (async () => {
    const transport: Transport = {
      start: async () => {},
      close: async () => {},
      send: async (reply) => send({ type: "rpc", message: reply }),
    };
    const { definition } = app.runtime;
    const isSafe = !definition || safetyFindings(definition, widgets.names()).length === 0;
    await serveConnection(isSafe ? app.runtime : createRuntime(standingIn), transport);
    return transport;
  })();
  (await connection).onmessage?.(message);
}

async function preload(urls: string[]): Promise<void> {
  if (isSpare) await warmUp();
  // One by one, in the order that the bundle would. A failure shows when the bundle itself imports the package.
  for (const url of urls) if (isSpare) await import(url).catch(() => {});
  (module as { flushCompileCache?(): void }).flushCompileCache?.();
}

function receive(message: ToWorker): unknown {
  switch (message.type) {
    case "preload":
      return setImmediate(preload, message.urls);
    case "load":
      return load(message.code, message.live);
    case "inspect":
      return inspect(app.plainRuntime).then(
        (inspection) => send({ type: "inspected", inspection }),
        (error) => {
          report({ type: "error", error });
          send({ type: "inspected" });
        },
      );
    case "library":
      return widgets.libraries.push(message.element);
    case "widgets":
      widgets.update(message.names, message.updates);
      return message.announce && polls.announceChange();
    case "http":
      return serveHttp(message.id, message.request, app.fetch);
    case "abort":
      return abortHttp(message.id);
    case "rpc":
      return receiveRpc(message.message);
    case "retire":
      return polls.close();
    case "ping":
      return send({ type: "pong" });
  }
}

const exit = process.exit.bind(process);
process.exit = (code) => {
  send({ type: "exiting", stack: describeError(new Error(`process.exit(${code ?? ""}) was called`)) });
  return exit(code);
};
process.on("uncaughtException", (error) => report({ type: "error", error }));
process.on("unhandledRejection", (error) => report({ type: "error", error }));
process.on("disconnect", () => exit(0));
process.on("message", receive);
