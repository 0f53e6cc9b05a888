import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import spawn from "cross-spawn";
import { expect } from "vitest";
import { run } from "../support/process.js";
import { repoRoot, scratchFolder } from "../support/project.js";

const folder = join(repoRoot, "test/conformance");
const cachedNode = join(repoRoot, ".cache/node/bin/node");
const FLAGS = { "conformance-legacy": [], "conformance-modern": ["--spec-version", "2026-07-28"] };
const read = (file) => JSON.parse(readFileSync(file, "utf8"));

/** One that can run the suite, or false. */
export const node = existsSync(cachedNode)
  ? cachedNode
  : Number.parseInt(process.versions.node, 10) >= 22 && process.execPath;

export function install() {
  const locked = read(join(folder, "package-lock.json")).packages;
  const isCurrent = (path) =>
    existsSync(join(folder, path)) && read(join(folder, path, "package.json")).version === locked[path].version;
  if (Object.keys(FLAGS).every((suite) => isCurrent(`node_modules/${suite}`))) return;
  const { status, stderr } = spawn.sync("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd: folder });
  expect(status, String(stderr)).toBe(0);
}

/** Gives every check that was made, with the name of its scenario. */
export async function runSuite(suite, url, selection) {
  const results = scratchFolder();
  const command = [join(folder, "node_modules", suite, "dist/index.js"), "server", ...FLAGS[suite]];
  const { output } = await run(node, [...command, "--url", url, ...selection, "--output-dir", results]);
  const files = readdirSync(results, { recursive: true }).filter((name) => name.endsWith("checks.json"));
  const checks = files.sort().flatMap((file) => {
    const scenario = dirname(file).replace(/-\d{4}-\d\d-\d\dT.*/, "");
    return read(join(results, file)).map((check) => ({ ...check, scenario }));
  });
  expect(checks.length, output).toBeGreaterThan(0);
  return checks;
}
