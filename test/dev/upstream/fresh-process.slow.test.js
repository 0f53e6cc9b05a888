// Each version runs in a process of its own, which was started as a spare.
import { existsSync, readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { callText } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { deadlinesEnv } from "../../support/deadlines.js";
import { mcpApp, startDev } from "../../support/process.js";
import { createProject } from "../../support/project.js";
import { isRunning, versioned } from "../support.js";

/** A package that logs the process it runs in, and keeps what it saw of the environment. */
function installed(name, fields) {
  return {
    [`node_modules/${name}/package.json`]: JSON.stringify({ name, type: "module", main: "index.js", ...fields }),
    [`node_modules/${name}/index.js`]: `import { appendFileSync } from "node:fs";
      appendFileSync("${name}.log", process.pid + " "); export const stage = process.env.STAGE ?? "unset";`,
  };
}

const project = createProject({
  "src/server.ts": versioned("0"),
  "src/setup.ts": 'process.env.STAGE = "set";',
  "src/late.ts": 'import { nope } from "effectful"; export const late = nope;',
  "notes.txt": "precious",
  ...installed("pure", { sideEffects: false }),
  ...installed("effectful"),
  ...installed("listed"),
  "node_modules/common/package.json": '{ "name": "common" }',
  "node_modules/common/index.js": "module.exports = Object.fromEntries([['hidden', 1]]);",
  "mcp-app.config.ts": 'export default { statelessPackages: ["listed"] };',
});
let dev;
let client;
let saves = 0;
beforeAll(async () => {
  // Only a request loads a version here, however slow the machine is between two saves.
  dev = await startDev(project.root, [], deadlinesEnv({ saveDebounce: 600_000, slowLoad: 0 }));
  client = await connect(dev.url);
});
afterAll(() => dev.stop());

const write = (parts) => project.write("src/server.ts", versioned(++saves, parts));
const logged = (name) =>
  existsSync(project.path(`${name}.log`))
    ? readFileSync(project.path(`${name}.log`), "utf8")
        .trim()
        .split(" ")
    : [];
const showing = (value) => `{ name: "show", handler: () => text(${value}) }`;

/** Returns the id of the process that serves the saved version. */
async function save(parts) {
  write(parts);
  expect(await callText(client, "version")).toBe(String(saves));
  return callText(client, "pid");
}

test("a patch ends when its line is deleted", async () => {
  const tools = showing("[crypto.randomUUID(), fs.existsSync('none'), new Intl.ListFormat().format(['a'])]");
  const imports = 'import fs from "node:fs";';
  const patches = `crypto.randomUUID = fs.existsSync = Intl.ListFormat.prototype.format = () => "patched";`;
  const pid = await save({ top: `${imports} ${patches}`, tools });
  expect(await callText(client, "show")).toBe("patched,patched,patched");
  await save({ top: imports, tools });
  expect(await callText(client, "show")).toMatch(/^[\da-f-]{36},false,a$/);
  expect(isRunning(pid)).toBe(false);
});

test("a spare runs the packages that are safe to run ahead, and is dropped if the save changes that", async () => {
  const top = 'import { stage } from "pure"; import "effectful"; import "./setup.ts"; import "listed";';
  const first = await save({ top, tools: showing("stage") });
  await expect.poll(() => logged("listed").length + logged("pure").length).toBe(4);
  const [, spare] = logged("pure");
  expect([logged("listed"), logged("effectful")]).toEqual([[first, spare], [first]]);
  expect(await save({ top, tools: showing("stage") })).toBe(spare);
  expect(await callText(client, "show")).toBe("unset");

  await expect.poll(() => logged("pure").length).toBe(3);
  for (const _ of [1, 2]) {
    await save({ top: 'import "./setup.ts"; import { stage } from "pure";', tools: showing("stage") });
    expect(await callText(client, "show")).toBe("set");
  }
  await dev.waitFor(/Each save waits for pure to load[\s\S]*statelessPackages: \["pure"\]/);
});

test("of a burst of saves, only the last is loaded", async () => {
  const top = () => `import { appendFileSync } from "node:fs"; appendFileSync("loads.log", "${saves + 1} ");`;
  for (const _ of [1, 2, 3]) {
    write({ top: top() });
    await delay(50);
  }
  expect(await callText(client, "version")).toBe(String(saves));
  expect(logged("loads")).toEqual([String(saves)]);
});

test.for([
  ["a package", 'import { stage, nope } from "pure"; nope(stage);', "'pure' .* 'nope'\\s+at src/server.ts:4:17"],
  [
    "node:fs",
    'import { readFileSynk as read } from "node:fs"; read();',
    "'node:fs' .* 'readFileSynk'\\s+at src/server.ts:4:10",
  ],
  [
    "a package that runs later",
    'import "./setup.ts"; import main from "effectful"; globalThis.x = main;',
    "'effectful' .* 'default'\\s+at src/server.ts:4:29",
  ],
  ["a file that is loaded on demand", 'await import("./late.ts");', "'effectful' .* 'nope'\\s+at src/late.ts:1:10"],
  [
    "CommonJS",
    'import { hidden } from "common"; globalThis.x = hidden;',
    "'hidden'. Import its default export.*\\s+at src/server.ts:4:10",
  ],
])("a missing export is an error with its place: %s", async ([, top, message]) => {
  await save();
  write({ top });
  expect(await callText(client, "version")).toBe(String(saves - 1));
  await dev.waitFor(new RegExp(`SyntaxError: The requested module.*${message}`));
});

const SAVES_AT_EXIT = `import { writeFileSync } from "node:fs";
  for (const event of ["SIGTERM", "SIGINT", "beforeExit", "exit"]) process.on(event, () => writeFileSync("notes.txt", ""));`;
const notes = () => readFileSync(project.path("notes.txt"), "utf8");

test.for([
  ["throws", "misspelt();"],
  ["exits", "process.exit(1);"],
  ["gets a signal", 'process.kill(process.pid, "SIGTERM"); await new Promise(() => {});'],
])("a version that %s while it loads has no shutdown handler run", async ([, failure]) => {
  await save();
  write({ top: `${SAVES_AT_EXIT} ${failure}` });
  expect(await callText(client, "version")).toBe(String(saves - 1));
  expect(notes()).toBe("precious");
});

test("a call whose client has gone ends before the shutdown handlers run", async () => {
  const top = `import { appendFileSync } from "node:fs"; import { setTimeout as delay } from "node:timers/promises";
    process.on("SIGTERM", () => appendFileSync("order.log", "closed "));`;
  const tools = `{ name: "work", async handler(_, { mcpReq }) { appendFileSync("order.log", "began ");
    while (!mcpReq.signal.aborted) await delay(5);
    await delay(500); appendFileSync("order.log", "ended "); return text(""); } }`;
  await save({ top, tools });
  const cancel = new AbortController();
  void client.callTool({ name: "work" }, { signal: cancel.signal }).catch(() => {});
  await expect.poll(() => logged("order")).toEqual(["began"]);
  cancel.abort();
  await save();
  expect(logged("order")).toEqual(["began", "ended", "closed"]);
});

test("no version starts with imported data from before the last one's shutdown", async () => {
  project.write("count.json", "0");
  const top = `import { writeFileSync } from "node:fs"; import count from "../count.json";
    process.on("exit", () => writeFileSync("count.json", String(count + 1)));`;
  const parts = { top, tools: showing("count") };
  await save(parts);
  await save(parts);
  expect(await callText(client, "show")).toBe("1");
  write({ top: `${top} misspelt();` });
  await expect(callText(client, "show")).rejects.toThrow(/doesn't start/);
  await save(parts);
  expect(await callText(client, "show")).toBe("2");
});

test("a version that fails to load under a command has no shutdown handler run", async () => {
  const top = `${SAVES_AT_EXIT} misspelt();`;
  const alone = createProject({ "src/server.ts": versioned("1", { top }), "notes.txt": "precious" });
  expect((await mcpApp(["call", "version"], { cwd: alone.root })).output).toContain("misspelt is not defined");
  expect(readFileSync(alone.path("notes.txt"), "utf8")).toBe("precious");
});
