import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startApp } from "create-mcp-app/testing";

const app = await startApp();
after(() => app.close());

test("a selection reaches the model without starting a turn", async () => {
  const widget = await app.openScenario("show-products");
  await widget.frame.getByRole("button", { name: "Select Sample sofa" }).click();
  await widget.settled();
  assert.match(widget.contextUpdates[0].text, /selected Sample sofa/);
  assert.deepEqual(widget.messages, []);
  assert.deepEqual(widget.problems, []);
});
