import { expect, test } from "vitest";
import { serverSource, widgetSource } from "../support/apps.js";
import { mcpApp } from "../support/process.js";
import { createProject } from "../support/project.js";

test("a newcomer's mistakes get their own fix, on the real ext-apps", async () => {
  const tool = (name) =>
    `{ name: "${name}", widget: "${name}", annotations: { readOnlyHint: true }, handler: () => text("Hi") }`;
  const project = createProject({
    "src/server.ts": serverSource(["late", "bare"].map(tool).join()),
    "widgets/late.html": widgetSource("Loading").replace("connect();", "connect(); app.ontoolresult = () => {};"),
    "widgets/bare.html": widgetSource("Loading").replace("/*__EXT_APPS_BUNDLE__*/", ""),
    "scenarios/comma.json": '{\n  "version": 1,\n  "tool": "late",\n}',
  });
  const { findings } = JSON.parse((await mcpApp(["check", "--json"], { cwd: project.root })).stdout);
  const finding = (id) => findings.find(({ rule }) => rule === id);
  expect(finding("late-handler").fix).toContain("before calling app.connect()");
  expect(finding("uncaught-error").fix).toContain("/*__EXT_APPS_BUNDLE__*/");
  expect(finding("bad-scenario").place).toMatchObject({ file: "scenarios/comma.json", line: 4 });
});
