// `check` over the published example servers that need no network. Every finding is accounted for here.
import { beforeAll, expect, test } from "vitest";
import { checkApp } from "../../src/commands/check/check-app.ts";
import { AppSession } from "../../src/session/app-session.ts";
import { launchBrowser } from "../../src/support/browser.ts";
import { installed } from "./hosts/installed.js";

const SERVERS = [
  ...["preact", "react", "solid", "svelte", "vanillajs", "vue"].map((framework) => `basic-${framework}`),
  "budget-allocator",
  "cohort-heatmap",
  "customer-segmentation",
  "debug",
  "scenario-modeler",
  "shadertoy",
  "system-monitor",
  "threejs",
  "transcript",
];

/** The three.js example evaluates the code that it is given, which the strict host blocks, and is 1.17 MB. */
const WIDGET_FINDINGS = { threejs: ["csp-violation", "html-size"] };

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
  return () => browser.close();
});

test.for(SERVERS)("server-%s", async (name, { onTestFinished }) => {
  const entry = installed(name, `test/outside/node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
  const session = await AppSession.start({ command: [process.execPath, entry, "--stdio"], browser });
  onTestFinished(() => session.close());
  const { findings, checked } = await checkApp(session);
  expect(checked.views).toBeGreaterThan(0);

  // None of these servers says whether its tools change anything.
  const unannotated = (await session.tools()).filter((tool) => !tool.annotations).map((tool) => tool.name);
  const isAboutAnnotations = ({ rule }) => rule === "missing-annotations";
  expect(findings.filter(isAboutAnnotations).map(({ subject }) => subject.name)).toEqual(unannotated);
  const others = findings.filter((finding) => !isAboutAnnotations(finding));
  expect(others.map(({ rule }) => rule)).toEqual(WIDGET_FINDINGS[name] ?? []);
});
