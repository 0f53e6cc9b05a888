import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { serverSource } from "../support/apps.js";
import { mcpApp, startDev } from "../support/process.js";
import { createProject } from "../support/project.js";
import { page } from "./check/fixture.js";

const READ_ONLY = 'annotations: { title: "T", readOnlyHint: true, openWorldHint: false }';
const source = (label, top = "") =>
  serverSource(
    `{ name: "show", description: "Shows a widget", widget: "card", ${READ_ONLY}, handler: (_, { identity }) => text("${label} " + identity.subject) },
     { name: "slip", description: "Fails", ${READ_ONLY}, handler: () => { throw new Error("Slipped"); } }`,
    'auth: { type: "custom", verify: () => undefined }',
    `import { appendFileSync } from "node:fs"; appendFileSync("starts.log", "x"); ${top}`,
  );
const project = createProject({
  "src/server.ts": source("one"),
  "mcp-app.config.ts": "export default { testUsers: { ada: {} } };",
  "widgets/card.html": page(),
});
const run = (...args) => mcpApp([...args, "--as", "ada"], { cwd: project.root });

let dev;
beforeAll(async () => {
  dev = await startDev(project.root);
});

test("call, check and screenshot start no second copy, and check runs a build's widgets", async () => {
  project.write("widgets/card.html", page({ script: "if (import.meta.env.PROD) misspelt();" }));
  const [call, check, screenshot] = await Promise.all([
    run("call", "show"),
    run("check", "--json"),
    run("screenshot", "show"),
  ]);
  expect(call).toMatchObject({ code: 0, stdout: expect.stringContaining("one ada") });
  expect(call.stderr).toContain(`Using the dev that is running at ${dev.url}`);
  expect(screenshot.stdout).toContain("show.png");
  const line = page({ script: "if (import.meta.env.PROD) misspelt();" }).split("\n").length;
  expect(JSON.parse(check.stdout).findings.map(({ rule, place }) => [rule, place])).toEqual([
    ["uncaught-error", { file: "widgets/card.html", line }],
    ["call-failed", { file: "src/server.ts", line: 6 }],
  ]);
  expect(JSON.parse(check.stdout).skipped).toEqual([]);
  expect(readFileSync(project.path("starts.log"), "utf8")).toBe("x");
  expect(dev.output).not.toContain("Live reload is");
});

test("a save that doesn't load fails the command, and its fix is used at once", async () => {
  project.write("src/server.ts", source("two", 'throw new Error("Broken");'));
  expect(await run("call", "show")).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("Broken") });
  project.write("src/server.ts", source("three"));
  project.write("widgets/card.html", '<script type="module">const = ;</script>');
  expect((await run("call", "show")).stdout).toContain("three ada");
  expect(await run("check")).toMatchObject({ code: 2, stderr: expect.stringContaining("widgets/card.html:1") });
});

test("after dev is killed, a command starts the app itself", async () => {
  await dev.stop("SIGKILL");
  project.write("widgets/card.html", page());
  expect(await run("call", "show")).toMatchObject({ code: 0, stderr: "" });
});
