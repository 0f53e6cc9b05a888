// The step of docs/tutorial.md that happens in VS Code. test/docs/examples.e2e.test.js follows the others.
import { expect, onTestFinished, test } from "vitest";
import { filesIn, saveHeading, startTutorial, TUTORIAL, writeFiles } from "../../docs/support.js";
import { driveWidget } from "../hosts/chromium.js";

const POLL = { timeout: 60_000, interval: 100 };

export function testTutorial(getVsCode) {
  test("the tutorial's widget reloads in VS Code's chat, and drafts its message", async () => {
    const vsCode = getVsCode();
    await vsCode.emptyChat();
    const { root, dev } = await startTutorial();
    const files = filesIn(TUTORIAL);
    writeFiles(root, files);
    const { bills } = JSON.parse(
      new Map(files).get(".vscode/mcp.json").replace(":3000", `:${new URL(dev.url).port}`),
    ).servers;
    onTestFinished(() => dev.stop());
    vsCode.connect(bills.url);
    const bill = driveWidget(await vsCode.call("split_bill", { total: 90 }, "split a $90 bill"));
    const text = () => bill.evaluate(() => document.body.innerText);
    await expect.poll(text, POLL).toContain("$45.00 each");

    await bill.evaluate(() => document.querySelector("input").select());
    await bill.type("input", "3");
    await expect.poll(text, POLL).toContain("$30.00 each");
    const heading = saveHeading(root);
    await expect.poll(text, POLL).toContain(heading);
    await expect.poll(text, POLL).toContain("$30.00 each");

    await bill.click("button");
    await expect.poll(vsCode.messages, POLL).toContain("Split it 3 ways: $30.00 each.");
  });
}
