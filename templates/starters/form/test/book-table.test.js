import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startApp } from "create-mcp-app/testing";

const app = await startApp();
after(() => app.close());

test("the form books a table once it is complete", async () => {
  const widget = await app.openWidget("book_table", { name: "Ada Example", date: "2999-01-02", guests: 4 });
  const book = widget.frame.getByRole("button", { name: "Book" });
  await book.click();
  await widget.frame.getByText("Enter an address").waitFor();

  await widget.frame.getByLabel("Email").fill("ada@example.com");
  await book.click();
  await widget.frame.getByText("Booked a table for 4").waitFor();
  await widget.settled();
  assert.equal(widget.messages.length, 1);
  assert.deepEqual(widget.problems, []);
});
