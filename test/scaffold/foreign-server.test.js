import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mcpApp } from "../support/process.js";
import { scratchFolder } from "../support/project.js";
import { snapshot } from "./support.js";

test("beside a server in any language, add writes the widget and says what the server needs", async () => {
  const root = scratchFolder();
  const run = (...args) => mcpApp(args, { cwd: root });
  writeFileSync(join(root, "mcp-app.config.ts"), 'export default { server: { command: "go run ." } };');

  const refused = await run("add", "team", "--template", "react");
  expect([refused.code, refused.stderr]).toEqual([
    1,
    expect.stringMatching(/needs react, .*no package\.json.*npm init/),
  ]);

  const { stdout } = await run("add", "booking", "--template", "form");
  expect(stdout).toMatch(
    /The tool booking, .*"ui:\/\/widgets\/booking\.html".*\n.*booking_status, .*"visibility".*\n.*booking_submit, .*"visibility"/,
  );
  expect(Object.keys(snapshot(root)).sort()).toEqual([
    "mcp-app.config.ts",
    "widgets/_theme.css",
    "widgets/booking.html",
    "widgets/booking.ts",
  ]);

  await run("add", "team", "--template", "typescript");
  expect(snapshot(root)["widgets/team/contacts.ts"]).not.toContain("src/tools");
  expect((await run("build")).stdout).toMatch(/booking\.html.*team\.html/s);
});
