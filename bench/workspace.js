import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const repoRoot = fileURLToPath(new URL("..", import.meta.url));
/** Outside the checkout, so that nothing resolves from its node_modules. */
export const workspace = join(tmpdir(), "create-mcp-app-bench");

export const env = { ...process.env, MCP_USE_ANONYMIZED_TELEMETRY: "false", DO_NOT_TRACK: "1", NO_COLOR: "1" };

const APP_PACKAGES = ["@aws-sdk/client-s3@3", "drizzle-orm@0"];

export function npm(cwd, ...args) {
  execFileSync("npm", [...args, "--ignore-scripts", "--loglevel=error"], {
    cwd,
    env,
    stdio: ["ignore", "ignore", "inherit"],
  });
}

export function write(root, files) {
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), content);
  }
}

export function remove(root, ...paths) {
  for (const path of paths) rmSync(join(root, path), { recursive: true, force: true });
}

/** A project as a user gets it: from the scaffolder, with the packed tool installed. */
function install(name, template, packages = []) {
  const root = join(workspace, name);
  remove(workspace, name);
  const flags = ["--template", template, "--yes", "--no-git", "--no-install"];
  execFileSync(process.execPath, [join(repoRoot, "bin/create-mcp-app.js"), root, ...flags], { stdio: "ignore" });
  npm(root, "install", ...packages);
  return root;
}

export const installOurs = () => install("ours", "react", APP_PACKAGES);
export const installStarter = () => install("starter", "picker");

export function installTheirs() {
  const root = join(workspace, "mcp-use");
  if (existsSync(join(root, "node_modules/drizzle-orm"))) return root;
  write(root, { "package.json": '{ "name": "contacts", "private": true, "type": "module" }' });
  npm(root, "install", "mcp-use@2.5.2", "react@19", "react-dom@19", "zod@4", ...APP_PACKAGES);
  npm(root, "install", "--save-dev", "typescript@7", "@types/react@19", "@types/react-dom@19", "@types/node@24");
  return root;
}

/** It goes one folder up, where both projects find it and neither's size counts it. */
export function installECharts() {
  if (existsSync(join(workspace, "node_modules/echarts"))) return;
  write(workspace, { "package.json": '{ "private": true }' });
  npm(workspace, "install", "echarts@6");
}

export function binOf(root, name, bin) {
  const folder = join(root, "node_modules", name);
  return join(folder, JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).bin[bin]);
}
