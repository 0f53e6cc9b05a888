import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { devApp, versioned } from "../dev/support.js";
import { callText } from "../support/apps.js";
import { connect } from "../support/clients.js";
import { mcpApp, startDev } from "../support/process.js";
import { createProject, scratchFolder } from "../support/project.js";

const CONFIG = 'import { defineConfig } from "create-mcp-app/config"; export default defineConfig({});';

test("a save during an install writes nothing into node_modules, and cleared temporary files come back", async () => {
  const temporary = scratchFolder();
  const { project, client } = await devApp({ "mcp-app.config.ts": CONFIG }, { env: { TMPDIR: temporary } });
  expect(await callText(client, "version")).toBe("1");
  expect(readdirSync(project.path("node_modules")).filter((name) => name.startsWith("."))).toEqual([]);

  project.remove("node_modules");
  for (const name of readdirSync(temporary)) rmSync(join(temporary, name), { recursive: true });
  project.write(
    "src/server.ts",
    `import { defineApp } from "create-mcp-app/server";
    export default defineApp({ name: "a", version: "1", tools: [
      { name: "version", description: "Its version.", handler: () => ({ content: [{ type: "text", text: "2" }] }) },
    ] });`,
  );
  await expect.poll(() => callText(client, "version")).toBe("2");
  expect(readdirSync(project.root).sort()).toEqual(["mcp-app.config.ts", "package.json", "src"]);
});

test("a package named at run time is found in the project, or else in the workspace above it", async () => {
  const label = '(await Promise.all(["near", "far"].map((name) => import(name)))).map((found) => found.default)';
  const project = createProject({
    "src/server.ts": versioned("label", { top: `const label = ${label}.join();` }),
    "node_modules/near/index.js": 'module.exports = "project";',
  });
  for (const name of ["near", "far"]) {
    mkdirSync(project.path(`../node_modules/${name}`), { recursive: true });
    writeFileSync(project.path(`../node_modules/${name}/index.js`), 'module.exports = "workspace";');
  }
  const { stdout, output } = await mcpApp(["call", "version"], { cwd: project.root });
  expect(stdout, output).toContain("project,workspace");
});

// Permissions don't bind the superuser, so this also looks at when each folder last changed.
test("dev runs in a read-only project", async () => {
  const project = createProject({ "src/server.ts": versioned("1"), "mcp-app.config.ts": CONFIG });
  const changeTimes = () => [".", "src", "node_modules"].map((folder) => statSync(project.path(folder)).mtimeMs);
  const before = changeTimes();
  execFileSync("chmod", ["-R", "a-w", project.root]);
  onTestFinished(() => execFileSync("chmod", ["-R", "u+w", project.root]));
  const dev = await startDev(project.root);
  expect(await callText(await connect(dev.url), "version")).toBe("1");
  expect(dev.output).not.toMatch(/error/);
  expect(changeTimes()).toEqual(before);
});

test("a temporary folder that can't be written is named", async () => {
  const project = createProject({ "src/server.ts": versioned("1"), "mcp-app.config.ts": CONFIG });
  const { code, stderr } = await mcpApp(["build"], { cwd: project.root, env: { TMPDIR: project.path("gone") } });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^error Cannot write to .*gone.*Set TMPDIR.*\n$/)]);
});
