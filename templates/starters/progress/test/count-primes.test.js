import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startApp } from "create-mcp-app/testing";

const app = await startApp();
after(() => app.close());

test("Cancel stops the job on the server", async () => {
  const widget = await app.openWidget("count_primes", { upTo: 50_000_000 });
  await widget.frame.getByRole("button", { name: "Cancel" }).click();
  await widget.frame.getByText("Cancelled").waitFor();

  const job = await app.callTool("count_primes_status", { id: widget.result.structuredContent.id });
  assert.equal(job.structuredContent.state, "cancelled");
  assert.deepEqual(widget.problems, []);
});
