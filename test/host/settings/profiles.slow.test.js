import { expect, test } from "vitest";
import { PROFILE_NAMES, PROFILES } from "../../../src/diagnostics/hosts/profiles.ts";
import { PROBE_RESULT, PROBE_UI, probeScript } from "../../support/feature-probe.js";
import { widget } from "../fixture.js";
import { hostFor } from "../support.js";

const open = hostFor({
  probe: { html: widget({ before: probeScript("plain") }), ui: PROBE_UI, run: () => PROBE_RESULT },
  plain: {
    html: widget({ body: '<form onsubmit="out.textContent = `Sent`; return false"><button>Go</button></form>' }),
  },
  camera: { html: widget(), ui: { permissions: { camera: {} } } },
  listed: { html: widget(), listedUi: { permissions: { clipboardWrite: {} } } },
  envelope: { html: JSON.stringify({ contents: [{ text: widget() }] }) },
  flat: { _meta: { "ui/resourceUri": "ui://fixture/plain.html" } },
});
const summary = (view) => view.problems.map(({ severity, rule }) => `${severity} ${rule}`);

test.each(PROFILE_NAMES)("a widget finds in the %s profile what the host data says", async (host) => {
  const view = await open("probe", { host });
  await view.page.context().route(/\.invalid\//, (route) => route.abort());
  const found = await view.frame.evaluate((uri) => runProbe(uri), view.widget.uri);
  // What a host doesn't offer is still answered.
  const expected = Object.entries(PROFILES[host].support)
    .filter(([feature]) => feature in found)
    .map(([feature, support]) => [feature, support.replace("not-offered", "unannounced")]);
  expect(found).toEqual(Object.fromEntries(expected));
});

test("a form is a problem only where it is blocked, and the problem says where that is", async () => {
  const view = await open("plain");
  await view.frame.getByRole("button").click();
  await expect.poll(() => summary(view)).toEqual(["error blocked-form"]);
  expect(view.problems[0].hosts).toEqual({
    works: ["claude", "chatgpt", "vscode", "goose"],
    blocked: [],
    notOffered: [],
    unknown: ["cursor", "m365-copilot"],
  });

  await view.setContext({ host: "claude" });
  await view.frame.getByRole("button").click();
  await view.settled();
  expect(await view.frame.textContent("#out")).toBe("Sent");
  expect(view.problems).toEqual([]);
});

test.each([
  ["cursor", 0, ["error unsupported-feature"]],
  ["goose", 1, ["warning unsupported-feature"]],
  ["vscode", 1, []],
])("in %s a message is recorded %i times, with %j", async (host, count, problems) => {
  const view = await open("plain", { host });
  await view.frame.evaluate(() => app.sendMessage({ role: "user", content: [] }).catch(() => {}));
  await view.settled();
  expect(view.messages).toHaveLength(count);
  expect(summary(view)).toEqual(problems);
});

test.each([
  ["flat", "spec", "connected", "warning flat-uri-key"],
  ["flat", "vscode", "failed", "warning flat-uri-key"],
  ["envelope", "spec", "failed", "error not-html"],
])("the %s widget under the %s profile has %s", async (tool, host, phase, problem) => {
  const view = await open(tool, { host });
  expect([view.phase, summary(view)]).toEqual([phase, [problem]]);
});

test("VS Code's profile ignores settings that are only listed", async () => {
  const view = await open("listed", { host: "vscode" });
  expect([view.widget.meta, summary(view)]).toEqual([{}, ["warning listed-settings"]]);
});

test("a permission that the host withholds is a warning", async () => {
  const { problems } = await open("camera", { host: "claude" });
  expect(problems).toMatchObject([
    { severity: "warning", cause: expect.stringMatching(/camera, which Claude doesn't/) },
  ]);
});

test("VS Code's profile grants the clipboard undeclared, and restores no view state", async () => {
  const view = await open("plain", { host: "vscode", viewState: { page: 2 } });
  expect(await view.frame.evaluate(() => document.featurePolicy.allowsFeature("clipboard-write"))).toBe(true);
  expect(await view.frame.evaluate(() => "viewState" in app.getHostContext())).toBe(false);
});
