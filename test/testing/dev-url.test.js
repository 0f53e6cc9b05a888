import { startApp } from "create-mcp-app/testing";
import { expect, onTestFinished, test } from "vitest";
import { serverSource } from "../support/apps.js";
import { startDev } from "../support/process.js";
import { createProject } from "../support/project.js";

test("through a running dev, a widget that doesn't compile says so", async () => {
  const project = createProject({
    "src/server.ts": serverSource('{ name: "show", widget: "card", handler: () => text("Shown") }'),
    "widgets/card.html": '<script type="module">const = ;</script>',
  });
  const dev = await startDev(project.root);
  onTestFinished(() => dev.stop());
  const app = await startApp({ url: dev.url });
  onTestFinished(() => app.close());
  const view = await app.openWidget("show");
  expect(view.problems).toMatchObject([
    { rule: "compile-error", detail: expect.stringContaining("widgets/card.html:1") },
  ]);
});
