import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { installed } from "../outside/hosts/installed.js";
import { run } from "../support/process.js";
import { scratchFolder } from "../support/project.js";

const FLAGS = { "conformance-legacy": [], "conformance-modern": ["--spec-version", "2026-07-28"] };
const read = (file) => JSON.parse(readFileSync(file, "utf8"));

/** Runs every scenario. Returns each check that was made, with the name of its scenario. */
export async function runSuite(suite, url) {
  const results = scratchFolder();
  const node = installed("Node 24, for the conformance suite,", ".cache/node/bin/node");
  const command = [installed(suite, `test/conformance/node_modules/${suite}/dist/index.js`), "server", ...FLAGS[suite]];
  const { output } = await run(node, [...command, "--url", url, "--suite", "all", "--output-dir", results]);
  const files = readdirSync(results, { recursive: true }).filter((name) => name.endsWith("checks.json"));
  const checks = files.sort().flatMap((file) => {
    const scenario = dirname(file).replace(/-\d{4}-\d\d-\d\dT.*/, "");
    return read(join(results, file)).map((check) => ({ ...check, scenario }));
  });
  expect(checks.length, output).toBeGreaterThan(0);
  return checks;
}
