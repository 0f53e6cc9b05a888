// VS Code's own JavaScript debugger, with the launch configuration that a new project gets.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { callText } from "../support/apps.js";
import { connect } from "../support/clients.js";
import { deadlinesEnv } from "../support/deadlines.js";
import { createBin, run, startDev } from "../support/process.js";
import { linkPackages, scratchFolder } from "../support/project.js";
import { startVsCode } from "./hosts/vscode.js";

const POLL = { timeout: 60_000, interval: 100 };
const SETTINGS = { "workbench.secondarySideBar.defaultVisibility": "hidden" };

function edit(file, from, to) {
  const text = readFileSync(file, "utf8");
  expect(text).toContain(from);
  writeFileSync(file, text.replace(from, to));
}

test("F5 stops at a breakpoint in a tool's TypeScript, before and after a save", { timeout: 400_000 }, async () => {
  const root = join(scratchFolder(), "my café");
  const { code, output } = await run(process.execPath, [createBin, root, "--yes", "--no-install", "--no-git"]);
  expect(code, output).toBe(0);
  linkPackages(root);
  const tool = join(root, "src/tools/pick-contact.ts");
  const line = readFileSync(tool, "utf8").split("\n").indexOf("    return {") + 1;

  // On a busy machine, VS Code can take longer to come back than dev usually waits.
  const dev = await startDev(root, ["--inspect", "0"], deadlinesEnv({ debuggerReturn: POLL.timeout }));
  const [, port] = await dev.waitFor(/debugger listens on 127\.0\.0\.1:(\d+)/);
  // Some other program may have Node's usual port.
  edit(join(root, ".vscode/launch.json"), "9229", port);
  const client = await connect(dev.url);
  const { page, close } = await startVsCode({ project: root, settings: SETTINGS });
  onTestFinished(close);

  await page.getByRole("treeitem", { name: "src", exact: true }).click();
  await page.getByRole("treeitem", { name: "tools", exact: true }).click();
  await page.getByRole("treeitem", { name: "pick-contact.ts" }).dblclick();
  await page.locator(".view-line", { hasText: "sampleContacts" }).first().click();
  await page.keyboard.press("Control+G");
  await page.keyboard.type(String(line));
  await page.keyboard.press("Enter");
  await page.keyboard.press("F9");
  await page.locator(".codicon-debug-breakpoint").first().waitFor();
  await page.keyboard.press("F5");
  await page.locator(".debug-toolbar").waitFor();
  await page.getByText("Remote Process").first().waitFor({ state: "attached" });
  await page.locator(".glyph-margin-widgets .codicon-debug-breakpoint").waitFor();

  async function callThroughBreakpoint(filter, found) {
    const answer = callText(client, "pick_contact", { filter });
    const textOf = async (selector) => (await page.locator(selector).allInnerTexts()).join(" ").replace(/\s+/g, " ");
    await expect.poll(() => textOf(".debug-variables"), POLL).toContain(`found = (${found})`);
    await expect.poll(() => textOf(".debug-call-stack"), POLL).toContain(`pick-contact.ts ${line}:`);
    await page
      .getByRole("button", { name: /^Continue/ })
      .first()
      .click();
    return answer;
  }

  expect(await callThroughBreakpoint("design", 2)).toBe("Found 2 contacts.");
  for (const [from, to, filter, found] of [
    ["`Found", "`Saw", "sample", 4],
    ["`Saw", "`Met", "", 8],
  ]) {
    edit(tool, from, to);
    // The very next call, which would miss the breakpoint if the new version didn't wait for the debugger.
    expect(await callThroughBreakpoint(filter, found)).toBe(`${to.slice(1)} ${found} contacts.`);
  }
});
