// The official suite: against dev and the built server, and against others' servers without dev and through it.
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { devBefore, externalProject } from "../dev/proxy/servers.js";
import { buildAlone, serverSource, widgetSource } from "../support/apps.js";
import { start, startBuilt, startDev } from "../support/process.js";
import { createProject } from "../support/project.js";
import { FIXTURES } from "./fixtures.js";
import { runSuite } from "./suite.js";

/** The other scenarios call tools, resources and prompts that only the suite's own sample server has. */
const SHARED = [
  "tools-list",
  "resources-list",
  "prompts-list",
  "dns-rebinding-protection",
  "server-sse-multiple-streams",
];
const SUITES = {
  "conformance-legacy": ["server-initialize", "ping", ...SHARED],
  "conformance-modern": [
    ...SHARED,
    "http-header-validation",
    "sep-2164-resource-not-found",
    "caching",
    "server-stateless",
  ],
};
/** These checks of server-stateless call tools that only the suite's own sample server has. */
const NEED_FIXTURES = [
  "sep-2575-server-rejects-undeclared-capability",
  "sep-2575-missing-capability-http-400",
  "sep-2575-http-server-no-independent-requests-on-stream",
  "sep-2575-server-no-log-without-loglevel",
];

describe.each([
  ["mcp-app dev", (project) => startDev(project.root)],
  ["the built server", async (project) => startBuilt(await buildAlone(project))],
])("%s", (_name, serve) => {
  let server;
  beforeAll(async () => {
    const tool =
      'defineTool({ name: "greet", description: "Shows a greeting.", widget: "hello", handler: () => text("Hello") })';
    const setup =
      'setup(server) { server.registerPrompt("brief", { description: "A brief." }, () => ({ messages: [] })); }';
    server = await serve(
      createProject({ "src/server.ts": serverSource(tool, setup), "widgets/hello.html": widgetSource("Hello") }),
    );
    return () => server.stop();
  });

  test.each(Object.entries(SUITES))("%s", async (suite, scenarios) => {
    const all = await runSuite(suite, server.url);
    for (const scenario of scenarios) {
      const checks = all.filter((check) => check.scenario === `server-${scenario}`);
      expect.soft(checks, scenario).not.toEqual([]);
      const failures = checks.filter(({ id, status }) => status === "FAILURE" && !NEED_FIXTURES.includes(id));
      expect
        .soft(
          failures.map(({ id, errorMessage }) => `${id}: ${errorMessage}`),
          scenario,
        )
        .toEqual([]);
    }
  });
});

/** Dev's door refuses foreign names, whether or not the server behind it would. */
const isOfOurDoor = ({ scenario }) => scenario.endsWith("dns-rebinding-protection");

test.each([
  ["conformance-legacy", "Express with SDK 1.x"],
  ["conformance-legacy", "SDK v2 over HTTP"],
  ["conformance-modern", "SDK v2 over HTTP"],
])("%s gives the same results for %s through dev", { timeout: 300_000 }, async (suite, server) => {
  const { project, url, command, save } = await externalProject(server, { "widgets/card.html": "<p>Card</p>" });
  save("first", FIXTURES);
  const alone = start(command[0], command.slice(1), { cwd: project.root });
  onTestFinished(() => alone.stop());
  await alone.waitFor(/Listening/);
  const dev = await devBefore(project, ["--url", url]);

  const [direct, proxied] = await Promise.all([url, dev.url].map((target) => runSuite(suite, target)));
  const verdicts = (checks) =>
    checks
      .filter((check) => !isOfOurDoor(check) && check.status !== "INFO")
      .map(({ scenario, id, status }) => `${scenario} ${id} ${status}`);
  expect(verdicts(proxied)).toEqual(verdicts(direct));
  expect(verdicts(direct).filter((verdict) => verdict.endsWith("SUCCESS")).length).toBeGreaterThan(5);
  expect(proxied.filter(isOfOurDoor).map(({ status }) => status)).toEqual(["SUCCESS", "SUCCESS"]);
});
