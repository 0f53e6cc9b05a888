// Follows the tutorial and the README, with the code that their pages show.
import { cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { read, scaffoldLinked, succeed } from "../scaffold/support.js";
import { openHost } from "../starters/support.js";
import { mcpApp, mcpAppBin, startBuilt, startDev } from "../support/process.js";
import { scratchFolder } from "../support/project.js";
import { openWorkbench, shows } from "../workbench/support.js";
import { filesIn, readPage, saveHeading, startTutorial, TUTORIAL, writeFiles } from "./support.js";

/** Builds, and starts the one file in a folder that has nothing else. */
async function deploy(root) {
  await succeed(process.execPath, [mcpAppBin, "build"], { cwd: root });
  const alone = join(scratchFolder(), "server.mjs");
  cpSync(join(root, "dist/server.mjs"), alone);
  return startBuilt(alone);
}

async function expectNoFindings(root) {
  const { code, stdout, output } = await mcpApp(["check", "--json"], { cwd: root });
  expect(code, output).toBe(0);
  expect(JSON.parse(stdout).findings).toEqual([]);
}

describe("the tutorial", () => {
  let root, dev;
  beforeAll(async () => {
    ({ root, dev } = await startTutorial());
  });

  test("its files join a running dev, and a save keeps what the user typed", async () => {
    const { page, form, pick, run, turn, widget } = await openWorkbench(dev.origin);
    const shown = () => widget().frameLocator("iframe[data-mcp-app-widget]");
    await shows(shown(), "Hello, world!");

    writeFiles(root, filesIn(TUTORIAL));
    await pick("split_bill");
    await form.getByLabel("total").fill("90");
    await run();
    await shows(shown(), "$45.00 each");
    await turn().getByRole("button", { name: "Save scenario" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Save" }).click();
    await expect.poll(() => readdirSync(join(root, "scenarios"))).toHaveLength(2);

    await shown().getByLabel("People").fill("3");
    await shows(shown(), saveHeading(root));
    await shows(shown(), "$30.00 each");

    // Dev puts the typed text back, in a widget that now has no data.
    const tool = "src/tools/split-bill.ts";
    const source = read(root, tool);
    const errors = [];
    page.on("pageerror", ({ message }) => errors.push(message));
    onTestFinished(() => writeFiles(root, [[tool, source]]));
    writeFiles(root, [[tool, source.replace("structuredContent: { total,", "structuredContent: { total: totl,")]]);
    await shows(shown(), "totl is not defined");
    await shown().getByLabel("People").dispatchEvent("input");
    expect(errors).toEqual([]);
  });

  test("check finds nothing, until the image is added", { timeout: 180_000 }, async () => {
    await expectNoFindings(root);

    const file = join(root, "widgets/bill.html");
    const widget = read(file);
    onTestFinished(() => writeFileSync(file, widget));
    writeFileSync(file, widget.replace("</form>", `$&${/`(<img .*?>)`/.exec(TUTORIAL)[1]}`));
    // Without a browser, so that nothing could ask for the image.
    const { code, output } = await mcpApp(["check", "--no-browser"], { cwd: root });
    expect(output).toContain('resourceDomains: ["https://example.com"]');
    expect(code).toBe(1);
  });

  test("the built file runs away from the project", async () => {
    const host = await openHost((await deploy(root)).url);
    const view = await host.open({ tool: "split_bill", arguments: { total: 90 } });
    await view.frame.getByLabel("People").fill("4");
    await view.frame.getByRole("button", { name: "Use this split" }).click();
    await expect.poll(() => view.messages.map(({ text }) => text)).toEqual(["Split it 4 ways: $22.50 each."]);
    expect(view.problems).toEqual([]);
  });
});

test("the README's app passes check, reloads in dev, and runs when built", async () => {
  const root = await scaffoldLinked();
  for (const folder of ["scenarios", "test"]) rmSync(join(root, folder), { recursive: true });
  writeFiles(root, filesIn(readPage("README.md")));
  await expectNoFindings(root);

  async function greet({ url }) {
    const view = await (await openHost(url)).open({ tool: "greet", arguments: { name: "Ada" } });
    return () => view.settled().then(() => view.frame.locator("body").innerText());
  }
  const inDev = await greet(await startDev(root));
  await expect.poll(inDev).toBe("Hello, Ada.");
  writeFiles(root, [["widgets/card.html", `${read(root, "widgets/card.html")}<p>Saved</p>`]]);
  await expect.poll(inDev).toMatch(/Hello, Ada\.\s+Saved/);

  await expect.poll(await greet(await deploy(root))).toMatch(/Hello, Ada\.\s+Saved/);
});
