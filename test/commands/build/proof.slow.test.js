import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { buildAlone, callText, serverSource } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { mcpApp, run, startBuilt, startDev } from "../../support/process.js";
import { createProject } from "../../support/project.js";

const TOOL = '{ name: "a", handler: () => text("") }';
const build = (project, ...args) => mcpApp(["build", ...args], { cwd: project.root });

test("an app with auth is started once, without its token, and writes nothing in the project", async () => {
  const top = `import { appendFileSync } from "node:fs";
    appendFileSync(process.env.STARTS, "started;"); appendFileSync(new URL("../app.db", import.meta.url), "changed");
    appendFileSync("app.db", "changed"); process.on("SIGTERM", () => appendFileSync(process.env.STARTS, "stopped;"));`;
  const project = createProject({
    "src/server.ts": serverSource(
      `{ name: "a", roles: ["admin"], handler: () => text("") }`,
      'auth: { type: "token", env: "TOKEN" }',
      top,
    ),
    "app.db": "live",
  });
  project.write("build.env", `STARTS="${project.path("starts")}"`);
  const { code, output } = await build(project, "--env-file", "build.env");
  expect([code, output]).toEqual([0, expect.stringContaining("started from a copy of dist alone, and listed 1 tool.")]);
  expect(readFileSync(project.path("starts"), "utf8")).toBe("started;");
  expect(readFileSync(project.path("app.db"), "utf8")).toBe("live");
});

test("build and add give the app no variables and no home folder, and say what that left unproved", async () => {
  const top = `import { writeFileSync } from "node:fs"; import { homedir } from "node:os";
    writeFileSync(homedir() + "/migrated", "");
    for (const name of ["FROM_FILE", "FROM_SHELL"]) if (process.env[name]) writeFileSync(process.env[name], "");
    if (!process.env.FROM_FILE) throw new Error("No database");`;
  const project = createProject({
    "src/server.ts": serverSource(TOOL, "", top),
    "widgets/a.html": "<p>A",
    "data/.keep": "",
  });
  project.write(".env", `FROM_FILE="${project.path("data/file")}"`);
  const options = { cwd: project.root, env: { FROM_SHELL: project.path("data/shell"), HOME: project.path("data") } };

  expect(await mcpApp(["build"], options)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(
      /Not proved.*tools were not checked.*No database.*read FROM_FILE, FROM_SHELL.*--env-file/s,
    ),
  });
  expect(await mcpApp(["build", "--target", "widgets"], options)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/settings were not read.*--env-file/s),
  });
  expect(await mcpApp(["add", "sales", "--yes", "--no-install"], options)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("may have a tool named sales already"),
  });
  expect(readdirSync(project.path("data"))).toEqual([".keep"]);

  expect((await mcpApp(["build", "--env-file", ".env"], options)).stdout).toContain("listed 2 tools");
  expect(readdirSync(project.path("data"))).toEqual([".keep", "file"]);
});

test.each([
  ['import { readFile, nope as no } from "node:fs"; no(readFile);', /export named 'nope'\n +at src\/server\.ts:5:/],
  ['await import(["not", "there"].join("-"));', /not-there.*"external"/s],
  ['import { nope } from "commonjs"; nope();', /'nope' not found.*\n +at src\/server\.ts:5:/],
  ["undefinedName();", /ReferenceError.*src\/server\.ts:5:/s],
  [
    'import { existsSync } from "node:fs"; if (!existsSync("sql/1.sql")) throw new Error("No migrations");',
    /No migrations.*include: \["sql\/1\.sql"\]/s,
  ],
])("%s fails the build in a few lines, though the app lacks a variable too", async (line, message) => {
  const top = `export const url = process.env.DATABASE_URL;\n${line}`;
  const { code, stderr } = await build(
    createProject({
      "src/server.ts": serverSource(TOOL, "", top),
      "sql/1.sql": "",
      "node_modules/commonjs/index.js": 'exports.file = __dirname + "/a";',
    }),
  );
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
  expect(stderr.length).toBeLessThan(800);
});

test("an output that lacks a file is refused, and --no-validate says what it didn't prove", async () => {
  const top = 'import { readFileSync } from "node:fs"; readFileSync(atob("bGlzdC50eHQ="));';
  const project = createProject({ "src/server.ts": serverSource(TOOL, "", top), "list.txt": "" });
  const { code, stderr } = await build(project);
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/ENOENT.*list\.txt'\s+at src\/server\.ts:4:[\s\S]*include: \["list\.txt"\]/),
  ]);
  expect(existsSync(project.path("dist"))).toBe(false);
  expect((await build(project, "--no-validate")).stdout).toContain("Not proved");
});

test("a port that another program holds is named as the cause", async () => {
  const holder = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => holder.close());
  await once(holder, "listening");
  const top = `import { createServer } from "node:net"; import { once } from "node:events";
    await once(createServer().listen(${holder.address().port}, "127.0.0.1"), "listening");`;
  const { stderr } = await build(createProject({ "src/server.ts": serverSource(TOOL, "", top) }));
  expect(stderr).toMatch(/EADDRINUSE[\s\S]*Another program holds a port/);
});

test("a running dev that holds the app's lock is named as the cause", async () => {
  const top =
    'import { mkdirSync } from "node:fs"; try { mkdirSync(process.env.LOCK); } catch { throw new Error("database is locked"); }';
  const project = createProject({ "src/server.ts": serverSource(TOOL, "", top) });
  project.write(".env", `LOCK="${project.path("lock")}"`);
  await callText(await connect((await startDev(project.root)).url), "a");
  const { code, stderr } = await build(project, "--env-file", ".env");
  expect([code, stderr]).toEqual([1, expect.stringMatching(/is locked[\s\S]*mcp-app dev is running.*\sStop it/)]);
});

test("a warning is printed, and doesn't stop the build", async () => {
  const tool = '{ name: "a", _meta: { ui: { hologram: true } }, handler: () => text("") }';
  const { code, stderr } = await build(createProject({ "src/server.ts": serverSource(tool) }));
  expect([code, stderr]).toEqual([0, expect.stringMatching(/Warning: tool a: "hologram"/)]);
});

test.each([
  [{ "mcp-app.config.ts": 'export default { rules: { "unkown-key": "off" } };' }, /Did you mean "unknown-key"/],
  [{ "widgets/a.html": "\uFEFF\r\n" }, /widgets\/a\.html is empty/],
  [
    {
      "src/server.ts": serverSource(
        '{ name: "book", inputSchema: z.object({ stay: z.object({ from: z.coerce.date() }) }), handler: () => text("") }',
      ),
    },
    /tool book: .*"stay\.from".*z\.iso\.datetime\(\)/,
  ],
])("%j is refused", async (files, message) => {
  const { code, stderr } = await build(createProject({ "src/server.ts": serverSource(TOOL), ...files }));
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
});

test("with --sourcemap, plain node names the source line in a stack", async () => {
  const project = createProject({
    "src/fail.ts": 'type Never = never;\n\nexport function fail(): Never {\n  throw new Error("No luck");\n}',
    "src/server.ts": serverSource('{ name: "a", handler: () => fail() }', "", 'import { fail } from "./fail.ts";'),
  });
  const server = await startBuilt(await buildAlone(project, ["--sourcemap"]));
  await callText(await connect(server.url), "a");
  await server.waitFor(/No luck\\n +at [^\\]*src\/fail\.ts:4:9/);
});

test.each(["node", "fetch"])("the entry's other exports survive a build for %s", async (target) => {
  const top = 'export const page = widgetHtml("a"); export class Counter {}';
  const project = createProject({ "src/server.ts": serverSource(TOOL, "", top), "widgets/a.html": "<p>Hi</p>" });
  const file = await buildAlone(project, ["--target", target]);
  const script = `import { page, Counter } from "${pathToFileURL(file)}?no-serve"; console.log(Counter.name, page);`;
  const { code, output } = await run(process.execPath, ["--input-type=module", "-e", script]);
  expect([code, output]).toEqual([0, expect.stringMatching(/^Counter .*<p>Hi/s)]);
  if (target === "fetch")
    expect(await run(process.execPath, [file])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("--target fetch"),
    });
});
