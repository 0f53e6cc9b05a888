import { readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { serverSource, widgetSource } from "../support/apps.js";
import { run } from "../support/process.js";
import { createProject, repoRoot, scratchFolder } from "../support/project.js";

const userTest = (imports) => `import assert from "node:assert/strict";
${imports}
import { startApp } from "create-mcp-app/testing";

const app = await startApp();
after(() => app.close());

test("greets", async () => {
  const widget = await app.openWidget("greet");
  await widget.frame.getByRole("button", { name: "Hello" }).click();
  await widget.settled();
  assert.deepEqual(widget.messages.map(({ text }) => text), ["Hi"]);
  assert.deepEqual(widget.problems, []);
  console.log("server pid", (await app.callTool("pid")).content[0].text);
});
`;

const files = {
  "src/server.ts": serverSource(`defineTool({ name: "greet", widget: "hello", handler: () => text("Hello") }),
    defineTool({ name: "pid", handler: () => text(process.pid) })`),
  "widgets/hello.html": widgetSource(
    '<button id="go">Wait</button>',
    `app.ontoolresult = ({ content }) => { go.textContent = content[0].text; };
     go.onclick = () => app.sendMessage({ role: "user", content: [{ type: "text", text: "Hi" }] });`,
  ),
};

const vitest = [join(repoRoot, "node_modules/vitest/vitest.mjs"), "run", "--testTimeout=60000"];

test.each([
  ["node:test", 'import { after, test } from "node:test";', ["--test"]],
  ["Vitest", 'import { afterAll as after, test } from "vitest";', vitest],
])("a user's test passes under %s, and leaves nothing behind", async (_runner, imports, args) => {
  const project = createProject({ ...files, "test/app.test.js": userTest(imports) });
  // Vite takes a hash sign in a path for a URL's fragment.
  const root = project.root.replace("#", "");
  renameSync(project.root, root);
  const temporary = scratchFolder();
  const { code, output } = await run(process.execPath, args, { cwd: root, env: { TMPDIR: temporary } });
  expect(code, output).toBe(0);
  expect(output).not.toMatch(/close timed out|prevents.*exiting/);
  const pid = Number(/server pid (\d+)/.exec(output)[1]);
  expect(() => process.kill(pid, 0)).toThrow("ESRCH");
  expect(readdirSync(temporary).filter((name) => name.startsWith("mcp-app"))).toEqual([]);
});
