import { expect, onTestFinished, test } from "vitest";
import { HOSTS } from "../../../src/diagnostics/hosts/facts.ts";
import { PROFILES } from "../../../src/diagnostics/hosts/profiles.ts";
import { serveFixture, widget } from "../../host/fixture.js";
import { PROBE_RESULT, PROBE_UI, probeScript } from "../../support/feature-probe.js";

const annotations = { readOnlyHint: true };
const html = widget({ before: probeScript("undeclared") });

async function withResult(vsCode, tool) {
  const frame = await vsCode.call(tool);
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

export function testProfile(getVsCode) {
  test("VS Code does what its profile says, in every fact that a widget can observe", async () => {
    const vsCode = getVsCode();
    await vsCode.emptyChat();
    const server = await serveFixture({
      probe: { annotations, html, ui: PROBE_UI, run: () => PROBE_RESULT },
      undeclared: { annotations, html },
    });
    onTestFinished(() => void server.close());
    await vsCode.page.context().route(/\.invalid\//, (route) => route.abort());
    vsCode.connect(server.url);

    const undeclared = await permissionsOf(await withResult(vsCode, "undeclared"));
    const frame = await withResult(vsCode, "probe");
    const found = await frame.evaluate(() => runProbe("ui://fixture/undeclared.html"));
    const results = await frame.evaluate(() => results.map(({ content }) => content.map(({ type }) => type)));

    // The others come from reading its source, as a widget can't observe them.
    const observed = Object.entries(HOSTS.vscode.facts).filter(([, { source }]) => source === "vscodeRun");
    const facts = observed.map(([feature, { value }]) => [feature, value]);
    expect({
      ...found,
      ...(await permissionsOf(frame)),
      undeclaredClipboard: undeclared.clipboardWrite,
      resourceLinks: results[0].includes("resource_link") ? "yes" : "no",
    }).toEqual(Object.fromEntries(facts));
    expect(results).toHaveLength(1);
    expect(await frame.evaluate(() => app.getHostContext().availableDisplayModes)).toEqual(
      PROFILES.vscode.displayModes,
    );
  });
}
