import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startApp } from "create-mcp-app/testing";

const app = await startApp();
after(() => app.close());

test("picking a contact tells the model", async () => {
  const widget = await app.openWidget("pick_contact", { filter: "design" });
  await widget.frame.getByRole("searchbox").fill("ben");
  await widget.frame.getByRole("button", { name: "Ben Sample" }).click();
  await widget.frame.getByText("Picked Ben Sample.").waitFor();
  await widget.settled();
  assert.equal(widget.messages[0].text, "I picked Ben Sample (contact2@example.com).");
  assert.deepEqual(widget.problems, []);
});
