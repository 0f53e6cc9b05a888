// The conversation in the README's picture of the workbench. scripts/readme-picture.sh draws the picture from this.
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { say, serveModel, use } from "../host/model/mock-api.js";
import { openChat } from "../host/model/support.js";
import { succeed } from "../scaffold/support.js";
import { createBin, mcpAppBin, startDev } from "../support/process.js";
import { linkPackages, scratchFolder } from "../support/project.js";
import { shows } from "../workbench/support.js";

const WINDOW = { viewport: { width: 1440, height: 840 }, deviceScaleFactor: 1.5 };

test("a whole exchange with a model fits in the workbench's window", { timeout: 180_000 }, async () => {
  const root = join(scratchFolder(), "contacts");
  await succeed(process.execPath, [createBin, root, "--yes", "--no-install", "--no-git"]);
  linkPackages(root);
  await succeed(process.execPath, [mcpAppBin, "add", "sales", "--template", "chart", "--no-install"], { cwd: root });
  const model = await serveModel();
  onTestFinished(model.close);
  model.script(
    [use("pick_contact", { filter: "design" })],
    [say("There are two designers. Pick one.")],
    [say("Ben it is.")],
  );
  const dev = await startDev(root, ["--model", "stand-in"], model.env.chat);
  const { page, box, chat, send, widget } = await openChat(dev.origin, "", WINDOW);
  const picker = widget().frameLocator("iframe[data-mcp-app-widget]");
  await shows(picker, "Ada Example");
  await page.getByRole("button", { name: "Clear chat" }).click();

  await send("Who can review the design?");
  await shows(chat, "Pick one.");
  await picker.getByRole("button", { name: "Ben Sample" }).press("Enter");
  await shows(chat, "Ben it is.");
  await box.getByRole("button", { name: "Send" }).waitFor();
  await box.getByRole("textbox").click();

  const question = await chat.getByText("Who can review the design?").boundingBox();
  const answer = await chat.getByText("Ben it is.").boundingBox();
  expect(question.y).toBeGreaterThan((await chat.boundingBox()).y);
  expect(answer.y).toBeLessThan((await box.boundingBox()).y);
  if (process.env.WORKBENCH_PICTURE)
    await page.screenshot({ path: process.env.WORKBENCH_PICTURE, animations: "disabled" });
});
