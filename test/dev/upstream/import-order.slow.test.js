import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { buildAlone, callText } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { startBuilt } from "../../support/process.js";
import { devApp, versioned } from "../support.js";

const ran = (name) => `(globalThis.order ??= []).push("${name}:" + process.env.STAGE);`;

function installed(name, code, type = "module") {
  return {
    [`node_modules/${name}/package.json`]: JSON.stringify({ name, version: "1.0.0", type, main: "index.js" }),
    [`node_modules/${name}/index.js`]: `${ran(name)} ${code}`,
  };
}

const COUNTER = "export let count = 0; export const bump = () => count++; export default 'main';";
const FILES = {
  ...installed("first", ""),
  ...installed("counter", COUNTER),
  ...installed("common", "exports.named = 'named';", "commonjs"),
  ...installed("waiting", "export const value = await new Promise((resolve) => setTimeout(resolve, 1, 'awaited'));"),
  ...installed("late-counter", COUNTER),
  ...installed("late-common", "module.exports = () => 'called';", "commonjs"),
  "src/setup.ts": `${ran("setup")} process.env.STAGE = "set";`,
  "src/barrel.ts": 'export * from "counter"; export { named } from "common";',
  "src/even.ts": `import "first"; import { odd } from "./odd.ts"; ${ran("even")} export const even = (n) => n === 0 || odd(n - 1);`,
  "src/odd.ts": `import { even } from "./even.ts"; ${ran("odd")} export const odd = (n) => n !== 0 && even(n - 1);`,
  "src/late.ts": `import "late-common"; import { partner } from "./partner.ts"; import main, { bump, count } from "late-counter";
    export function late() { bump(); return [main, count, partner()]; }`,
  "src/partner.ts": `import { late } from "./late.ts"; import call from "late-common"; ${ran("partner")}
    export const partner = () => call() + " " + typeof late;`,
};
const top = `import "first"; import "./setup.ts"; import main from "counter"; import { even } from "./even.ts";
  import { bump, count, named } from "./barrel.ts"; import common from "common"; import * as waiting from "waiting";
  process.env.STAGE = await Promise.resolve("late");
  const { late } = await import("./late.ts");
  bump();
  const seen = { order: globalThis.order, values: [main, count, named, common.named, waiting.value, even(4), ...late()] };`;
const tools = '{ name: "seen", handler: () => text(JSON.stringify(seen)) }';
const SEEN = {
  order: [
    ...["first:undefined", "setup:undefined", "counter:set", "odd:set", "even:set", "common:set", "waiting:set"],
    ...["late-common:late", "partner:late", "late-counter:late"],
  ],
  values: ["main", 1, "named", "named", "awaited", true, "main", 1, "called function"],
};
const seenBy = async (client) => JSON.parse(await callText(client, "seen"));

test("imports run in the order written, at the start and after saves", async () => {
  const { client, save } = await devApp({ ...FILES, "src/server.ts": versioned("1", { top, tools }) });
  expect(await seenBy(client)).toEqual(SEEN);
  for (const label of ["2", "3"]) {
    save(label, { top, tools });
    await expect.poll(() => callText(client, "version")).toBe(label);
    expect(await seenBy(client)).toEqual(SEEN);
  }
});

test("a build runs them in the same order", async () => {
  const { project } = await devApp({ ...FILES, "src/server.ts": versioned("1", { top, tools }) });
  const built = await startBuilt(await buildAlone(project));
  expect(await seenBy(await connect(built.url))).toEqual(SEEN);
});

test("a missing name is an error through export * too, but not on a namespace", async () => {
  const imports = `import { bump, join, own, value, nope } from "./all.ts"; import * as all from "./all.ts";
    import { loose } from "./mixed.ts"; import * as outer from "./outer.ts"; Object.keys(outer);`;
  const source = { top: imports };
  const { dev, client, save } = await devApp({
    ...installed("counter", COUNTER),
    ...installed("other", "export const value = 'value';"),
    "src/inner.ts": 'export * from "other"; export * from "node:path";',
    "src/all.ts": 'export * from "counter"; export * from "./inner.ts"; export const own = "own";',
    "src/loose.cjs": 'exports.loose = "loose";',
    "src/mixed.ts": 'export * from "counter"; export * from "./loose.cjs";',
    "src/outer.ts": 'export { SomeType } from "./all.ts";',
    "src/server.ts": versioned(
      '[bump(), join("a"), own, value, loose, all.one, all["two"], all\n.three, all?.four]',
      source,
    ),
  });
  expect(await callText(client, "version")).toBe("0,a,own,value,loose,,,,");
  save("nope", source);
  await dev.waitFor(/does not provide an export named 'nope'\n.*src\/server\.ts:\d+/);
});

test("a package runs only when the old version has ended, and one that awaits can be loaded on demand", async () => {
  const locking = `import { appendFileSync } from "node:fs"; appendFileSync("lock.log", "take ");
    process.on("exit", () => appendFileSync("lock.log", "free "));`;
  const source = { top: 'import "locking"; const { value } = await import("./late.ts");' };
  const { project, dev, client, save } = await devApp({
    ...installed("locking", locking),
    ...installed("waiting", "export const value = await 'awaited';"),
    "src/late.ts": 'export { value } from "waiting";',
    "src/server.ts": versioned("value", source),
  });
  expect(await callText(client, "version")).toBe("awaited");
  // This call leaves the spare worker time for all that it does ahead.
  const slow = '{ name: "slow", handler: () => new Promise((resolve) => setTimeout(resolve, 1500, text(""))) }';
  save("2", { ...source, tools: slow });
  await expect.poll(() => callText(client, "version")).toBe("2");
  await callText(client, "slow");
  save("value + 3", source);
  await expect.poll(() => callText(client, "version")).toBe("awaited3");
  await dev.stop();
  expect(readFileSync(project.path("lock.log"), "utf8")).toBe("take free ".repeat(3));
});
