import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startApp } from "create-mcp-app/testing";

const app = await startApp();
after(() => app.close());

test("the widget shows the greeting", async () => {
  const widget = await app.openWidget("say_hello", { name: "you" });
  assert.equal(await widget.frame.getByRole("heading").textContent(), "Hello, you!");
  assert.deepEqual(widget.problems, []);
});
