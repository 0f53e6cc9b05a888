import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { startApp } from "create-mcp-app/testing";
import { sendCharge } from "../card-provider.js";

// The server inherits these, and they win over .env.
process.env.DATA_FOLDER = mkdtempSync(join(tmpdir(), "expenses-"));
process.env.WEBHOOK_SECRET = "for tests";

const app = await startApp();
after(async () => {
  await app.close();
  rmSync(process.env.DATA_FOLDER, { recursive: true });
});

const charge = (number, secret = "for tests") =>
  sendCharge(app.url, { id: `charge-${number}`, merchant: `Shop ${number}`, cents: number * 100 }, secret);
const firstPage = async () => (await app.callTool("list_expenses")).structuredContent;

test("a charge is recorded once, and only if it is signed", async () => {
  assert.equal((await charge(1, "a guess")).status, 401);
  assert.equal((await firstPage()).total, 0);
  assert.equal((await charge(1)).status, 204);
  assert.equal((await charge(1)).status, 204);
  assert.equal((await firstPage()).total, 1);
});

test("the widget turns pages, undisturbed by a charge that arrives meanwhile", async () => {
  for (let number = 1; number <= 7; number++) await charge(number);
  const widget = await app.openWidget("show_expenses");
  await charge(8);
  await widget.frame.getByRole("button", { name: "Older" }).click();
  await widget.frame.getByText("Page 2").waitFor();
  assert.deepEqual(await widget.frame.locator("li > span").allTextContents(), ["Shop 2", "Shop 1"]);
  assert.equal(await widget.frame.locator(":focus").getAttribute("role"), "status");
  assert.deepEqual(widget.problems, []);
});

test("an upload link works once", async () => {
  await charge(9);
  const [{ id }] = (await firstPage()).expenses;
  const { url } = (await app.callTool("start_upload", { expenseId: id })).structuredContent;
  const upload = () => fetch(new URL(new URL(url).pathname, app.url), { method: "PUT", body: "a receipt" });
  assert.equal((await upload()).status, 204);
  assert.equal((await upload()).status, 403);
  assert.equal((await firstPage()).expenses[0].receiptBytes, 9);
});
