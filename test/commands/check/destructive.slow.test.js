import { existsSync, readFileSync, rmSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { serverSource } from "../../support/apps.js";
import { mcpApp } from "../../support/process.js";
import { createProject } from "../../support/project.js";
import { page } from "./fixture.js";

const TOOLS = { marked: { destructiveHint: true }, unmarked: {}, additive: { destructiveHint: false } };
const names = Object.keys(TOOLS);
const project = createProject({
  "src/server.ts": serverSource(
    `...Object.entries(${JSON.stringify(TOOLS)}).map(([name, annotations]) =>
      ({ name, annotations, widget: "card", handler: () => (appendFileSync("calls.log", name + " "), text("Done")) }))`,
    "",
    'import { appendFileSync } from "node:fs";',
  ),
  "widgets/card.html": page({ script: 'await request("tools/call", { name: "marked" });' }),
  ...Object.fromEntries(names.map((tool) => [`scenarios/${tool}.json`, JSON.stringify({ version: 1, tool })])),
});
const log = project.path("calls.log");
const called = () => (existsSync(log) ? readFileSync(log, "utf8").trim().split(" ") : []);
const run = (...args) => mcpApp(args, { cwd: project.root });
beforeEach(() => rmSync(log, { force: true }));

test("check skips and lists a tool that may destroy data, whether a scenario or a widget calls it", async () => {
  const { skipped } = JSON.parse((await run("check", "--json")).stdout);
  expect(called()).toEqual(["additive"]);
  const listed = skipped.filter(({ reason }) => reason.includes("--allow-destructive"));
  expect(listed.map(({ subject }) => subject.name)).toEqual(["marked", "unmarked"]);
});

test("--allow-destructive lets the scenarios run", async () => {
  const { stdout } = await run("check", "--no-browser", "--allow-destructive");
  expect(called().sort()).toEqual(names.toSorted());
  expect(stdout).not.toContain("may destroy");
});

test("screenshot calls no such tool unless it is named", async () => {
  const { code, stderr } = await run("screenshot", "--directory");
  expect([code, called()]).toEqual([0, ["additive"]]);
  expect(stderr).toContain('Skipped unmarked, as unmarked may destroy data. To run it, pass --scenario "unmarked".');
  expect(stderr).toContain("A widget's call of marked was refused");
});
