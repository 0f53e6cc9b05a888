import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { getMcpConfigForManifest, unpackExtension, validateManifest } from "@anthropic-ai/mcpb";
import { expect, test } from "vitest";
import { serverSource } from "../../support/apps.js";
import { mcpApp } from "../../support/process.js";
import { createProject, scratchFolder } from "../../support/project.js";

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);
const reference = (key) => `\${user_config.${key}}`;

async function build(files) {
  const project = createProject({ "src/server.ts": serverSource(""), ...files });
  return { project, ...(await mcpApp(["build", "--target", "mcpb", "--no-validate"], { cwd: project.root })) };
}

async function manifestOf(files, name) {
  const { project, output } = await build(files);
  const outputDir = scratchFolder();
  expect(await unpackExtension({ mcpbPath: project.path(`dist/${name}.mcpb`), outputDir, silent: true }), output).toBe(
    true,
  );
  expect(validateManifest(join(outputDir, "manifest.json"))).toBe(true);
  expect(existsSync(join(outputDir, ".env"))).toBe(false);
  return JSON.parse(readFileSync(join(outputDir, "manifest.json")));
}

test("a package.json with only a name gives a valid bundle", async () => {
  expect(await manifestOf({ "package.json": '{ "name": "@team/notes" }' }, "notes")).toMatchObject({
    name: "notes",
    version: "0.0.0",
  });
});

test("the manifest takes package.json, mcpb.json and icon.png", async () => {
  const own = {
    display_name: "Café notes",
    user_config: { key: { type: "string", title: "API key", description: "Your key.", sensitive: true } },
    env: { API_KEY: reference("key") },
  };
  const files = {
    "package.json": JSON.stringify({ name: "notes", version: "2.1.0", author: "Sample Author <author@example.com>" }),
    "mcpb.json": `\uFEFF${JSON.stringify(own, null, 2).replaceAll("\n", "\r\n")}`,
    "icon.png": PNG,
    ".env": "API_KEY=private",
  };
  expect(await manifestOf(files, "notes")).toMatchObject({
    version: "2.1.0",
    display_name: "Café notes",
    author: { name: "Sample Author", email: "author@example.com" },
    icon: "icon.png",
    server: { mcp_config: { env: own.env } },
  });
});

test("a setting that the user leaves empty never reaches the server as its placeholder", async () => {
  const setting = (type) => ({ type, title: type, description: type });
  const own = {
    user_config: { key: setting("string"), loud: setting("boolean") },
    env: { API_KEY: reference("key"), LOUD: reference("loud") },
  };
  const manifest = await manifestOf(
    { "package.json": '{ "name": "notes" }', "mcpb.json": JSON.stringify(own) },
    "notes",
  );
  const { env } = await getMcpConfigForManifest({ manifest, extensionPath: "/", systemDirs: {}, pathSeparator: "/" });
  expect(env).toEqual({ API_KEY: "", LOUD: "false" });
});

const usedInEnv = (key) => ({ "mcpb.json": JSON.stringify({ user_config: { key }, env: { KEY: reference("key") } }) });

test.each([
  [usedInEnv({ type: "number" }), 'Give it a "default"'],
  [usedInEnv({ type: "file", multiple: true }), 'Remove its "multiple"'],
  [{ "mcpb.json": "{" }, "mcpb.json can't be read as JSON: close brace expected in line 1"],
  [{ "mcpb.json": '{ "displayName": "Notes" }' }, 'Did you mean "display_name"?'],
  [{ "mcpb.json": '{ "user_config": { "key": { "type": "string" } } }' }, '"user_config.key" is not valid'],
  [{ "mcpb.json": '{ "env": { "LEVEL": 3 } }' }, '"env.LEVEL" is not valid'],
  [{ "mcpb.json": '{ "icon": "logo.png" }' }, "names logo.png"],
  [{ "mcpb.json": JSON.stringify({ env: { KEY: reference("key") } }) }, 'Add it to "user_config"'],
  [{ "mcp-app.config.ts": 'export default { external: ["sharp"] };' }, "leaves out sharp"],
])("%j is refused, and nothing is written", async (files, advice) => {
  const { project, code, stderr } = await build(files);
  expect([code, stderr]).toEqual([1, expect.stringContaining(advice)]);
  expect(existsSync(project.path("dist"))).toBe(false);
});
