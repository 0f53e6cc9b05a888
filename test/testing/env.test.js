import { startApp } from "create-mcp-app/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { serverSource } from "../support/apps.js";
import { createProject } from "../support/project.js";

const STEP =
  "Tests load .env.test, not .env, so the app doesn't get NOTES_DB, NOTES_KEY, PUBLIC_TITLE. Create .env.test";

test("tests load .env.test over the shell's variables, and a project that relied on .env is told so", async () => {
  const source = (top) =>
    serverSource('{ name: "env", handler: () => text([process.env.NOTES_DB, process.env.NOTES_KEY]) }', "", top);
  const project = createProject({
    ".env": "NOTES_DB=real\nNOTES_KEY=real\nPUBLIC_TITLE=Real title",
    "src/server.ts": source('if (!process.env.NOTES_DB) throw new Error("No database");'),
  });
  await expect(startApp({ root: project.root })).rejects.toThrow(STEP);

  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  project.write("src/server.ts", source());
  await (await startApp({ root: project.root })).close();
  expect(warn.mock.calls).toEqual([[expect.stringContaining(STEP)]]);

  vi.stubEnv("NOTES_DB", "from the shell").stubEnv("PUBLIC_TITLE", "Shell title");
  onTestFinished(() => vi.unstubAllEnvs());
  project.write(".env.test", "NOTES_DB=scratch\nPUBLIC_TITLE=Test title");
  project.write("widgets/card.html", '<script type="module">document.title = import.meta.env.PUBLIC_TITLE;</script>');
  const app = await startApp({ root: project.root });
  onTestFinished(() => app.close());
  expect((await app.callTool("env")).content[0].text).toBe("scratch,");
  const { contents } = await (await app.client()).readResource({ uri: "ui://widgets/card.html" });
  expect(contents[0].text).toContain("Test title");
  expect(warn).toHaveBeenCalledTimes(1);
});
