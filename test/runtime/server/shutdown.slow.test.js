import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { buildAlone, callText, serverSource } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { deadlinesEnv } from "../../support/deadlines.js";
import { startBuilt } from "../../support/process.js";
import { createProject } from "../../support/project.js";
import { MCP_HEADERS, send, toolCall } from "../limits/support.js";

const project = createProject({
  "src/server.ts": serverSource(
    `{ name: "query", async handler() {
         console.error("querying");
         await delay(300);
         console.error("queried while " + database);
         return text(database);
     } },
     { name: "outlives", handler: async (_, { mcpReq }) => text(await outlive(mcpReq.signal)) },
     { name: "strays", handler: () => { Promise.reject(new Error("Stray")); return text("ok"); } }`,
    `routes: async (request) => new Response(await outlive(request.signal)),
     setup(server) {
       server.server.use("tools/call", (request, ctx, next) =>
         next(request, ctx).finally(() => request.params.name === "outlives" && delay(50).then(() => console.error("audited while " + database))));
     }`,
    `import { once } from "node:events";
     import { setTimeout as delay } from "node:timers/promises";
     let database = "open";
     /** Runs on after its client has gone, until the test releases it. */
     async function outlive(signal) {
       const released = once(process, "SIGHUP");
       signal.addEventListener("abort", () => console.error("client gone"));
       console.error("querying in " + process.pid);
       await released;
       console.error("queried while " + database);
       return database;
     }
     async function close() {
       database = "closed";
       await delay(100);
       console.error("flushed");
     }
     const HANDLERS = {
       promise: close,
       callback: () => void close(),
       exits: () => close().then(() => process.exit(7)),
       rejects: () => Promise.reject(new Error("No flush")),
       hangs: () => new Promise(() => console.error("hanging")),
     };
     const removed = () => console.error("removed handler ran");
     process.once("SIGTERM", HANDLERS[process.env.HANDLER ?? "promise"]).on("SIGTERM", removed);
     setTimeout(() => process.off("SIGTERM", removed));
     if (process.env.HAS_TIMER) setInterval(() => {}, 1000);`,
  ),
});
let file;
beforeAll(async () => {
  file = await buildAlone(project);
});
const IN_ORDER = /queried while open\n[\s\S]*flushed/;

test.each([
  ["SIGTERM", { HANDLER: "promise", HAS_TIMER: "1" }, 0],
  ["SIGINT", { HANDLER: "promise" }, 0],
  ["SIGTERM", { HANDLER: "callback" }, 0],
  ["SIGTERM", { HANDLER: "callback", HAS_TIMER: "1" }, 0],
  ["SIGTERM", { HANDLER: "exits" }, 7],
])("on %s, the app's handler %j runs after the calls, and to its end", async (signal, env, code) => {
  const server = await startBuilt(file, env);
  const answer = callText(await connect(server.url), "query");
  await server.waitFor(/querying/);
  expect(await server.stop(signal)).toBe(code);
  expect(await answer).toBe("open");
  expect(server.stderr).toMatch(IN_ORDER);
  expect(server.stderr).not.toContain("removed handler");
});

test.each(["/mcp", "/route"])("a request to %s is finished even if its client has gone", async (path) => {
  const server = await startBuilt(file, { HAS_TIMER: "1" });
  const outgoing = request(server.origin + path, { method: "POST", headers: MCP_HEADERS }).on("error", () => {});
  outgoing.end(JSON.stringify(toolCall("outlives")));
  await server.waitFor(/querying/);
  outgoing.destroy();
  await server.waitFor(/client gone/);
  server.child.kill("SIGTERM");
  const health = () => send(`${server.origin}/healthz`, undefined, { connection: "close" }).catch(({ code }) => code);
  await expect.poll(health).toBe("ECONNREFUSED");
  expect(await server.stop("SIGHUP")).toBe(0);
  expect(server.stderr).toMatch(IN_ORDER);
  if (path === "/mcp") expect(server.stderr).toContain("audited while open");
});

test("a handler that fails is logged, and the exit code says so", async () => {
  const server = await startBuilt(file, { HANDLER: "rejects" });
  expect(await server.stop()).toBe(1);
  expect(server.stderr).toContain("No flush");
});

test("a second signal doesn't wait for the handler", async () => {
  const server = await startBuilt(file, { HANDLER: "hangs" });
  server.child.kill("SIGTERM");
  await server.waitFor(/hanging/);
  expect(await server.stop()).toBe(1);
  expect(server.stderr).not.toContain("given up");
});

test("a handler that never ends is given up", async () => {
  const server = await startBuilt(file, { HANDLER: "hangs", ...deadlinesEnv({ shutdownHandler: 200 }) });
  expect(await server.stop()).toBe(1);
  expect(server.stderr).toContain("SIGTERM handler took more than 0.2 s");
});

async function connectStdio(env) {
  const client = await connect(
    { command: process.execPath, args: [file, "--stdio"], stderr: "pipe", env },
    { kind: "v1" },
  );
  const { transport } = client;
  const session = { client, pid: transport.pid, stderr: "" };
  transport.stderr.on("data", (text) => (session.stderr += text));
  return session;
}

test.each(["SIGTERM", "the end of stdin"])(
  "over stdio, %s lets the call and then the handler finish",
  async (cause) => {
    const session = await connectStdio();
    const answer = callText(session.client, "query").catch(() => "none");
    await expect.poll(() => session.stderr).toContain("querying");
    if (cause === "SIGTERM") {
      process.kill(session.pid, "SIGTERM");
      expect(await answer).toBe("open");
    } else {
      await session.client.close();
    }
    await expect.poll(() => session.stderr).toMatch(IN_ORDER);
  },
);

test("over stdio, a call is finished even after the client has killed the process that it started", async () => {
  const session = await connectStdio({ HAS_TIMER: "1" });
  callText(session.client, "outlives").catch(() => {});
  await expect.poll(() => session.stderr).toMatch(/querying in \d+\n/);
  process.kill(session.pid, "SIGTERM");
  await expect.poll(() => session.stderr).toContain("client gone");
  process.kill(session.pid, "SIGKILL");
  process.kill(Number(/querying in (\d+)/.exec(session.stderr)[1]), "SIGHUP");
  await expect.poll(() => session.stderr).toMatch(IN_ORDER);
});

test("over stdio, the app's timers don't outlive its client", async () => {
  const child = spawn(process.execPath, [file, "--stdio"], { stdio: "ignore", env: { HAS_TIMER: "1" } });
  onTestFinished(() => child.kill());
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("over stdio, a stray rejection is logged and ends nothing", async () => {
  const session = await connectStdio();
  await callText(session.client, "strays");
  await expect.poll(() => session.stderr).toContain("Stray");
  expect(await callText(session.client, "query")).toBe("open");
});
