// The official suite's scenarios that need no fixtures of their own, against dev and the built server.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import spawn from "cross-spawn";
import { beforeAll, describe, expect, test } from "vitest";
import { buildAlone, serverSource, widgetSource } from "../support/apps.js";
import { run, startBuilt, startDev } from "../support/process.js";
import { createProject, repoRoot, scratchFolder } from "../support/project.js";

const folder = join(repoRoot, "test/conformance");
const cachedNode = join(repoRoot, ".cache/node/bin/node");
const node = existsSync(cachedNode) ? cachedNode : Number.parseInt(process.versions.node, 10) >= 22 && process.execPath;
const NO_NODE =
  "The conformance suite needs Node 22 or later: run the tests with one, or put it at .cache/node/bin/node.";

const SHARED = [
  "tools-list",
  "resources-list",
  "prompts-list",
  "dns-rebinding-protection",
  "server-sse-multiple-streams",
];
const SUITES = {
  "conformance-legacy": { flags: [], scenarios: ["server-initialize", "ping", ...SHARED] },
  "conformance-modern": {
    flags: ["--spec-version", "2026-07-28"],
    scenarios: [...SHARED, "http-header-validation", "sep-2164-resource-not-found", "caching", "server-stateless"],
  },
};
/** These checks of server-stateless call tools that only the suite's own sample server has. */
const NEED_FIXTURES = [
  "sep-2575-server-rejects-undeclared-capability",
  "sep-2575-missing-capability-http-400",
  "sep-2575-http-server-no-independent-requests-on-stream",
  "sep-2575-server-no-log-without-loglevel",
];

const cases = Object.entries(SUITES).flatMap(([suite, { scenarios }]) =>
  scenarios.map((scenario) => [suite, scenario]),
);
const read = (file) => JSON.parse(readFileSync(join(folder, file), "utf8"));

function install() {
  const locked = read("package-lock.json").packages;
  const isCurrent = (path) =>
    existsSync(join(folder, path)) && read(`${path}/package.json`).version === locked[path].version;
  if (Object.keys(SUITES).every((suite) => isCurrent(`node_modules/${suite}`))) return;
  const { status, stderr } = spawn.sync("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd: folder });
  expect(status, String(stderr)).toBe(0);
}

test("a Node that can run the suite is at hand", ({ skip }) => {
  skip(!node && !process.env.CI, NO_NODE);
  expect(node, NO_NODE).toBeTruthy();
});

describe.skipIf(!node).each([
  ["mcp-app dev", (project) => startDev(project.root)],
  ["the built server", async (project) => startBuilt(await buildAlone(project))],
])("%s", (_name, serve) => {
  let server;
  beforeAll(async () => {
    install();
    const tool =
      'defineTool({ name: "greet", description: "Shows a greeting.", widget: "hello", handler: () => text("Hello") })';
    const setup =
      'setup(server) { server.registerPrompt("brief", { description: "A brief." }, () => ({ messages: [] })); }';
    server = await serve(
      createProject({ "src/server.ts": serverSource(tool, setup), "widgets/hello.html": widgetSource("Hello") }),
    );
    return () => server.stop();
  });

  test.each(cases)("%s: %s", async (suite, scenario) => {
    const results = scratchFolder();
    const command = [join(folder, "node_modules", suite, "dist/index.js"), "server", ...SUITES[suite].flags];
    const { output } = await run(node, [
      ...command,
      "--url",
      server.url,
      "--scenario",
      scenario,
      "--output-dir",
      results,
    ]);
    const file = readdirSync(results, { recursive: true }).find((name) => name.endsWith("checks.json"));
    expect(file, output).toBeDefined();
    const checks = JSON.parse(readFileSync(join(results, file), "utf8"));
    expect(checks.length, output).toBeGreaterThan(0);
    const failures = checks.filter(({ id, status }) => status === "FAILURE" && !NEED_FIXTURES.includes(id));
    expect(failures.map(({ id, errorMessage }) => `${id}: ${errorMessage}`)).toEqual([]);
  });
});
