// A save keeps the process only if the version before has left nothing behind.
import { afterAll, beforeAll, expect, test } from "vitest";
import { callText } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { startDev } from "../../support/process.js";
import { createProject } from "../../support/project.js";
import { isRunning, versioned } from "../support.js";

const project = createProject({
  "src/server.ts": versioned("0"),
  "notes.txt": "",
  "node_modules/counter/package.json": '{ "name": "counter", "main": "index.js" }',
  "node_modules/counter/index.js": "let count = 0; exports.next = () => ++count;",
  "node_modules/@big/client/package.json": '{ "name": "@big/client" }',
  "node_modules/@big/client/part.js": "exports.loads = globalThis.bigLoads = (globalThis.bigLoads ?? 0) + 1;",
  "mcp-app.config.ts": 'export default { statelessPackages: ["@big/client"] };',
});
let dev;
let client;
let saves = 0;
beforeAll(async () => {
  dev = await startDev(project.root);
  client = await connect(dev.url);
});
afterAll(() => dev.stop());

/** Gives the id of the process that serves the saved version. */
async function save(parts) {
  project.write("src/server.ts", versioned(++saves, parts));
  expect(await callText(client, "version")).toBe(String(saves));
  return callText(client, "pid");
}

test("an app with no timers, handles or packages stays in its process, and its own state starts afresh", async () => {
  const parts = {
    top: `import { readFileSync } from "node:fs"; import { setTimeout as delay } from "node:timers/promises";
      let count = readFileSync("notes.txt").length; console.log(process.env.PATH.length, crypto.randomUUID());`,
    tools: '{ name: "count", handler: () => delay(1).then(() => text(++count)) }',
  };
  const first = await save(parts);
  expect([await callText(client, "count"), await callText(client, "count")]).toEqual(["1", "2"]);
  expect(await save(parts)).toBe(first);

  // The last good version is the same file, run again.
  await callText(client, "count");
  project.write("src/server.ts", 'throw new Error("Broken");');
  expect(await callText(client, "count")).toBe("1");
  await dev.waitFor(/Broken\s+at .*src\/server\.ts:1:7/);
  expect(await save(parts)).toBe(first);
});

test.for([
  ["a timer", "setInterval(() => {}, 1e6);"],
  ["a timer that is unref'd", "setInterval(() => {}, 1e6).unref();"],
  ["a port", 'import { createServer } from "node:net"; createServer().listen(0, "127.0.0.1");'],
  ["a watcher", 'import { watch } from "node:fs"; watch("notes.txt");'],
  ["an open file", 'import { openSync } from "node:fs"; openSync("notes.txt");'],
  ["a global", "globalThis.cache ??= new Map();"],
  ["a patched prototype", "BigInt.prototype.toJSON = function () { return String(this); };"],
  ["a patched console", "console.debug = () => {};"],
  ["a variable of the environment", 'process.env.TZ = "Asia/Tokyo";'],
  ["a listener on the process", 'process.on("uncaughtException", () => {});'],
  ["another working folder", 'process.chdir("src");'],
  ["a package's state", 'import { next } from "counter"; next();'],
  ["a package that is named at run time", 'await import(["count", "er"].join("")).catch(() => {});'],
])("%s ends with its version's process", async ([, top]) => {
  const pid = await save({ top });
  await save();
  expect(isRunning(pid)).toBe(false);
});

test("so does a timer that a call has started", async () => {
  const pid = await save({ tools: '{ name: "later", handler: () => text(Boolean(setTimeout(() => {}, 1e6))) }' });
  await callText(client, "later");
  await save();
  expect(isRunning(pid)).toBe(false);
});

test("a package that the config calls stateless stays loaded, until the app itself leaves something behind", async () => {
  const top = 'import { loads } from "@big/client/part.js";';
  const tools = '{ name: "loads", handler: () => text(loads) }';
  await save({ top, tools });
  const pid = await save({ top, tools });
  expect(await save({ top, tools })).toBe(pid);
  expect(await callText(client, "loads")).toBe("1");

  await save({ top: `${top} setInterval(() => {}, 1e6);`, tools });
  await save({ top, tools });
  expect(isRunning(pid)).toBe(false);
});
