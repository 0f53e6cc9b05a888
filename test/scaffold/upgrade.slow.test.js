import { cpSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { create as createTar } from "tar";
import { describe, expect, test } from "vitest";
import { sdkVersions } from "../../src/scaffold/packages/own-package.ts";
import { mcpApp } from "../support/process.js";
import { repoRoot, scratchFolder } from "../support/project.js";
import { standIn } from "./stand-in.js";
import { read, snapshot } from "./support.js";

const [SERVER, CLIENT] = ["@modelcontextprotocol/server", "@modelcontextprotocol/client"];

/** The first release's project. Its tarball holds only a manifest, with the fields of `tool`. */
function oldProject(dependencies = {}, tool = {}) {
  const root = join(scratchFolder(), "my café #1");
  cpSync(join(repoRoot, "test/fixtures/first-release"), root, { recursive: true });
  const manifest = JSON.parse(read(root, "package.json"));
  Object.assign(manifest.dependencies, { "create-mcp-app": "file:vendor/old.tgz" }, dependencies);
  writeFileSync(join(root, "package.json"), JSON.stringify(manifest, null, "\t"));
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ version: "0.1.0", ...tool }));
  mkdirSync(join(root, "vendor"));
  createTar({ cwd, prefix: "package", file: join(root, "vendor/old.tgz"), gzip: true, sync: true }, ["package.json"]);
  return root;
}

describe("mcp-app upgrade", () => {
  test("changes only package.json, moves the SDK unless the user chose it, and says what else to change", async () => {
    const pins = { [SERVER]: "2.0.0", [CLIENT]: "2.0.0" };
    const cwd = oldProject({ ...pins, [CLIENT]: "^2.1.0" }, { dependencies: pins });
    const { "package.json": _manifest, ...theirs } = snapshot(cwd);
    const { code, output } = await mcpApp(["upgrade", "--no-install"], { cwd: join(cwd, "src") });
    expect(code, output).toBe(0);

    expect(snapshot(cwd)).toMatchObject(theirs);
    expect(read(cwd, "package.json")).toContain('\n\t"scripts"');
    const [tarball] = readdirSync(join(cwd, "vendor"));
    expect(JSON.parse(read(cwd, "package.json")).dependencies).toMatchObject({
      "create-mcp-app": `file:vendor/${tarball}`,
      [SERVER]: sdkVersions()[SERVER],
      [CLIENT]: "^2.1.0",
    });
    expect(output).toMatch(/old\.tgz is the version.*client \^2\.1\.0.*CHANGELOG\.md/s);
  });

  test("says when the install fails, and finishes when it is run again", async () => {
    const cwd = oldProject();
    writeFileSync(join(cwd, "pnpm-lock.yaml"), "");
    const failed = await mcpApp(["upgrade"], { cwd, env: standIn("pnpm", "process.exit(1)") });
    expect([failed.code, failed.stderr]).toEqual([1, expect.stringContaining('Run "pnpm install"')]);
    const before = snapshot(cwd);
    const { code } = await mcpApp(["upgrade"], { cwd, env: standIn("pnpm", 'fs.writeFileSync("installed", "")') });
    expect([code, snapshot(cwd)]).toEqual([0, { ...before, installed: "" }]);
  });

  test.each([
    ["a newer project", {}, { version: "10.0.0" }, "Run a newer copy"],
    ["a linked copy", { "create-mcp-app": "workspace:*" }, {}, "not from a tarball"],
    ["another kind of project", { "create-mcp-app": undefined }, {}, "doesn't list create-mcp-app"],
  ])("refuses %s, and changes nothing", async (_title, dependencies, tool, message) => {
    const cwd = oldProject(dependencies, tool);
    const before = snapshot(cwd);
    const { code, stderr } = await mcpApp(["upgrade"], { cwd });
    expect([code, stderr, snapshot(cwd)]).toEqual([1, expect.stringContaining(message), before]);
  });
});
