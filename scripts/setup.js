// Brings a fresh clone to a working state: packages, dist/ and, with --browser, a browser for the tests.
import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** The commands are fixed text. A shell finds npm.cmd on Windows. */
function run(command) {
  const { status } = spawnSync(command, { shell: true, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

const installed = "node_modules/.package-lock.json";
if (!existsSync(installed) || statSync(installed).mtimeMs < statSync("package-lock.json").mtimeMs) {
  run("npm ci --ignore-scripts --include=dev");
}
run("node scripts/build.js");

if (process.argv.includes("--browser")) {
  const { findBrowser } = await import("../dist/tools/find-browser.js");
  const canUseApt = process.getuid?.() === 0 && existsSync("/etc/debian_version");
  if (!(await findBrowser())) {
    const fromDebian = "apt-get update -qq && apt-get install -y -qq chromium chromium-headless-shell";
    run(canUseApt ? fromDebian : "npx playwright-core install chromium");
  }
}
