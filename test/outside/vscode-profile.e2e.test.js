import { afterAll, beforeAll, expect, test } from "vitest";
import { HOSTS } from "../../src/diagnostics/hosts/facts.ts";
import { PROFILES } from "../../src/diagnostics/hosts/profiles.ts";
import { serveFixture, widget } from "../host/fixture.js";
import { PROBE_RESULT, PROBE_UI, probeScript } from "../support/feature-probe.js";
import { startVsCode } from "./hosts/vscode.js";

const annotations = { readOnlyHint: true };
const html = widget({ before: probeScript("undeclared") });
const SLOW_HOST = 600_000;
let server, vscode;

beforeAll(async () => {
  server = await serveFixture({
    probe: { annotations, html, ui: PROBE_UI, run: () => PROBE_RESULT },
    undeclared: { annotations, html },
  });
  vscode = await startVsCode();
  await vscode.page.context().route(/\.invalid\//, (route) => route.abort());
  vscode.connect(server.url);
}, SLOW_HOST);
afterAll(async () => {
  await vscode?.close();
  server?.close();
});

async function withResult(tool) {
  const frame = await vscode.call(tool);
  await expect.poll(() => frame.evaluate(() => window.results?.length)).toBeGreaterThan(0);
  return frame;
}

/**
 * The permissions that VS Code hands to a widget's frame. Asking the browser would give them all, since code-server
 * serves webviews from the editor's own origin, where desktop VS Code gives each its own.
 */
async function permissionsOf(frame) {
  const allowed = (await frame.evaluate(() => frameElement.allow)).split(/;\s*/);
  const has = (name) => (allowed.includes(name) ? "yes" : "no");
  return {
    clipboardWrite: has("clipboard-write"),
    microphone: has("microphone"),
    camera: has("camera"),
    geolocation: has("geolocation"),
  };
}

test("VS Code does what its profile says, in every fact", { timeout: SLOW_HOST }, async () => {
  const undeclared = await permissionsOf(await withResult("undeclared"));
  const frame = await withResult("probe");
  const found = await frame.evaluate(() => runProbe("ui://fixture/undeclared.html"));
  const results = await frame.evaluate(() => results.map(({ content }) => content.map(({ type }) => type)));

  const facts = Object.entries(HOSTS.vscode.facts).map(([feature, { value }]) => [feature, value]);
  expect({
    ...found,
    ...(await permissionsOf(frame)),
    undeclaredClipboard: undeclared.clipboardWrite,
    resourceLinks: results[0].includes("resource_link") ? "yes" : "no",
  }).toEqual(Object.fromEntries(facts));
  expect(results).toHaveLength(1);
  expect(await frame.evaluate(() => app.getHostContext().availableDisplayModes)).toEqual(PROFILES.vscode.displayModes);
});
