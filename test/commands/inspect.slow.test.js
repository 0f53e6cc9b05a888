import { EventEmitter, once } from "node:events";
import { get } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { devApp, versioned } from "../dev/support.js";
import { callText } from "../support/apps.js";
import { deadlinesEnv } from "../support/deadlines.js";
import { mcpApp } from "../support/process.js";

const toolSource = (label) => `export function stop(): string {
  const label: string = "${label}";
  debugger;
  return label;
}`;
const top = 'import { stop } from "./stop.ts";';

/** A debugger of a few lines, over Node's inspector protocol. */
async function attach(url) {
  const socket = new WebSocket(url);
  onTestFinished(() => socket.terminate());
  const heard = new EventEmitter();
  const scripts = new Map();
  let lastId = 0;
  socket.on("message", (data) => {
    const { id, method, params, result } = JSON.parse(data);
    if (method === "Debugger.scriptParsed") scripts.set(params.scriptId, params);
    heard.emit(method ?? id, params ?? result);
  });
  async function send(method, params) {
    socket.send(JSON.stringify({ id: ++lastId, method, params }));
    return (await once(heard, lastId))[0];
  }
  const paused = once(heard, "Debugger.paused").then(async ([{ callFrames }]) => {
    const [{ location, callFrameId }] = callFrames;
    const script = scripts.get(location.scriptId);
    const map = new TraceMap(await (await fetch(script.sourceMapURL)).json(), script.url);
    const place = originalPositionFor(map, { line: location.lineNumber + 1, column: location.columnNumber });
    const { result } = await send("Debugger.evaluateOnCallFrame", { callFrameId, expression: "label" });
    return { file: fileURLToPath(place.source), line: place.line, label: result.value };
  });
  await once(socket, "open");
  const closed = once(socket, "close");
  await send("Debugger.enable");
  await send("Runtime.runIfWaitingForDebugger");
  return { paused, closed, resume: () => send("Debugger.resume") };
}

async function debuggedApp(deadlines = {}) {
  const files = { "src/stop.ts": toolSource("one"), "src/server.ts": versioned("stop()", { top }) };
  const app = await devApp(files, { args: ["--inspect", "0"], env: deadlinesEnv(deadlines) });
  const [, address] = await app.dev.waitFor(/debugger listens on (127\.0\.0\.1:\d+)/);
  const [{ webSocketDebuggerUrl: url }] = await (await fetch(`http://${address}/json/list`)).json();
  return { ...app, address, url };
}

test("one address lasts through saves, and a new version waits for the debugger", async () => {
  const { project, dev, client, save, address, url } = await debuggedApp();
  const file = project.path("src/stop.ts");
  const first = await attach(url);
  const answer = callText(client, "version");
  expect(await first.paused).toEqual({ file, line: 3, label: "one" });
  await first.resume();
  expect(await answer).toBe("one");

  project.write("src/stop.ts", `\n${toolSource("two")}`);
  save("stopped", { top: `${top} const stopped = stop();` });
  await first.closed;
  const second = await attach(url);
  expect(await second.paused).toEqual({ file, line: 4, label: "two" });
  await second.resume();
  expect(await callText(client, "version")).toBe("two");
  expect(dev.output).not.toMatch(/ws:\/\/|Debugger attached|Waiting for/);

  const [foreign] = await once(get(`http://${address}/json/list`, { headers: { host: "example.com" } }), "response");
  expect(foreign.resume().statusCode).toBe(403);
  await expect(once(new WebSocket(`ws://${address}/guess`), "open")).rejects.toThrow(/400/);

  const taken = await mcpApp(["dev", "--no-open", "--inspect", address.split(":")[1]], { cwd: project.root });
  expect(taken).toMatchObject({ code: 1, output: expect.stringMatching(/is in use.*another with --inspect/) });
});

test("a pause is no stall and no slow load, and holds up no Ctrl+C", async () => {
  const deadlines = { stall: 3000, appLoad: 4000 };
  const [calling, loading] = await Promise.all([debuggedApp(deadlines), debuggedApp(deadlines)]);
  const inCall = await attach(calling.url);
  const answer = callText(calling.client, "version");
  const before = await attach(loading.url);
  loading.save("stop()", { top: `${top} stop();` });
  await before.closed;
  const inLoad = await attach(loading.url);
  await Promise.all([inCall.paused, inLoad.paused]);

  // Past both deadlines, which are checked once a second. There is nothing to observe, as nothing may happen.
  await delay(6000);
  await inCall.resume();
  expect(await answer).toBe("one");
  await inLoad.resume();
  await loading.dev.waitFor(/reloaded in/);

  const again = await attach(calling.url);
  void callText(calling.client, "version").catch(() => {});
  await again.paused;
  await calling.dev.stop("SIGINT");
  expect(calling.dev.output + loading.dev.output).not.toMatch(/blocked|didn't finish|shut down/);
});

test("a save goes through when the debugger doesn't come back", async () => {
  const { client, save, url } = await debuggedApp({ debuggerReturn: 300 });
  await attach(url);
  save("2");
  await expect.poll(() => callText(client, "version")).toBe("2");
});
