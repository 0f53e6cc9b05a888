import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { callText, serverSource, WAYS, widgetSource } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { mcpApp, startBuilt } from "../../support/process.js";
import { createProject, scratchFolder } from "../../support/project.js";

const SERVER = serverSource('{ name: "key", widget: "a", handler: () => text(process.env.API_KEY) }');
const build = (project, ...args) => mcpApp(["build", ...args], { cwd: project.root });
const output = (project) => readFileSync(project.path("dist/server.mjs"), "utf8");

test("the output holds ext-apps once, no dev code and no .env value, and sizes are printed", async () => {
  const widgets = { "widgets/a.html": widgetSource("A"), "widgets/b.html": widgetSource("B") };
  const project = createProject({ "src/server.ts": SERVER, ".env": "API_KEY=hunter2", ...widgets });
  const { stdout } = await mcpApp(["build"], { cwd: project.path("widgets") });
  expect(stdout).toMatch(/widget a +2\d\d\.\d kB +\d+\.\d kB gzipped\n.*widget b.*\n +dist\/server\.mjs +\d+\.\d kB/);
  expect(output(project).split("globalThis.ExtApps=")).toHaveLength(2);
  expect(output(project)).not.toMatch(/hunter2|mcp-app-live|mcp_app_live|esbuild|chokidar|my café/);
  expect(readdirSync(project.path("dist"))).toEqual(["server.mjs"]);

  const server = await startBuilt(project.path("dist/server.mjs"), { API_KEY: "from the host" });
  expect(await callText(await connect(server.url), "key")).toBe("from the host");
  expect((await fetch(`${server.origin}/healthz`)).status).toBe(200);
});

test("a failed build says where, and leaves the last output and the user's files intact", async () => {
  const project = createProject({ "src/server.ts": SERVER, "widgets/a.html": "<p>A</p>", "dist/mine.txt": "mine" });
  await build(project);
  const before = output(project);
  for (const [file, source, message] of [
    ["src/server.ts", `${SERVER}const = 1;`, /src\/server\.ts:6:6:\s+6 │ const = 1/],
    [
      "src/server.ts",
      `${SERVER}throw new Error("No database");`,
      /No database\s+at .*src\/server\.ts:6:7[\s\S]*--no-validate/,
    ],
    ["widgets/a.html", '<img src="gone.png">', /widgets\/a\.html:1:0/],
    ["widgets/a/index.html", "<p>Twin</p>", /are both the widget "a"/],
  ]) {
    project.write(file, source);
    const { code, stderr } = await build(project);
    expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
    expect(stderr).not.toMatch(/dist\/(tools|worker)|node:internal/);
    expect(output(project)).toBe(before);
    expect(readdirSync(project.path("dist"))).toEqual(["mine.txt", "server.mjs"]);
  }
});

test("--no-validate builds a server that cannot load on this machine", async () => {
  const project = createProject({
    "src/server.ts": serverSource("", "", 'if (!process.env.DATABASE) throw new Error("No database");'),
  });
  expect((await build(project, "--no-validate")).code).toBe(0);
  const server = await startBuilt(project.path("dist/server.mjs"), { DATABASE: "1" });
  expect((await (await connect(server.url)).listTools()).tools).toEqual([]);
});

test("a native module is found, and can also be named as external", async () => {
  const project = createProject({
    "src/server.ts": serverSource(
      '{ name: "native", handler: () => text(native.kind) }',
      "",
      'import native from "fake-native";',
    ),
    "node_modules/fake-native/index.js": 'exports.kind = "installed"; exports.load = () => require("./addon.node");',
    "node_modules/fake-native/package.json": "{}",
    "node_modules/fake-native/addon.node": "binary",
  });
  expect((await build(project)).stdout).toMatch(/Install beside it: fake-native.*\s+fake-native loads a native module/);
  const { stderr } = await build(project, "--target", "fetch");
  expect(stderr).toMatch(/fake-native loads a native module.*external: \["fake-native"\]/);
  project.write("mcp-app.config.ts", 'export default { external: ["fake-native"] };');
  expect((await build(project)).stdout).toContain("Install beside it: fake-native");
  expect(await callText(await connect((await startBuilt(project.path("dist/server.mjs"))).url), "native")).toBe(
    "installed",
  );
});

test("the config moves the entry and the widgets, and adds plugins", async () => {
  const project = createProject({
    "app/main.js": SERVER,
    "views/a.html": '<script type="module">import word from "./a.shout"; console.log(word)</script>',
    "views/a.shout": "hello",
    "mcp-app.config.ts": `import { readFileSync } from "node:fs"; import { defineConfig } from "create-mcp-app/config";
      const shout = { name: "shout", setup: (build) => build.onLoad({ filter: /\\.shout$/ }, ({ path }) => ({ contents: readFileSync(path, "utf8").toUpperCase(), loader: "text" })) };
      export default defineConfig({ entry: "app/main.js", widgets: "views", plugins: [shout] });`,
  });
  expect((await mcpApp(["build", "--root", project.root], { cwd: scratchFolder() })).code).toBe(0);
  expect(output(project)).toContain("HELLO");
});

test.each([
  ["export default { externals: [] };", /"externals" in mcp-app\.config\.ts .* Did you mean "external"/],
  ['export default { external: "x" };', /"external" in mcp-app\.config\.ts has the wrong shape/],
  ['export default { entry: "gone.ts" };', /gone\.ts doesn't exist/],
  ['import "not-installed"; export default {};', /mcp-app\.config\.ts failed to load: .*not-installed.*Install it/],
  [
    'export default { widgets: "widget" };',
    /"widgets" in mcp-app\.config\.ts names the folder widget, which doesn't exist/,
  ],
  ["export default {", /mcp-app\.config\.ts:1/],
  ["export const config = {};", /must default-export an object/],
])("a bad config is refused: %s", async (source, message) => {
  const { code, stderr } = await build(
    createProject({ "src/server.ts": serverSource(""), "mcp-app.config.ts": source }),
  );
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test.each(["build", "dev"])("%s outside a project says so", async (command) => {
  const { code, stderr } = await mcpApp([command], { cwd: scratchFolder() });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/has no src\/server\.ts/)]);
});

test("what the build trims or defers is still there for a server that uses it", async () => {
  const tools = `{ name: "french", inputSchema: z.object({ n: z.number() }), handler: () => text("") },
    { name: "json", inputSchema: fromJsonSchema({ type: "object", required: ["n"] }), handler: () => text("") }`;
  const top = 'import { fromJsonSchema } from "@modelcontextprotocol/server"; z.config(z.locales.fr());';
  const project = createProject({ "src/server.ts": serverSource(tools, "", top) });
  for (const way of ["build over HTTP", "dev over HTTP"]) {
    const client = await connect(await WAYS[way](project));
    expect(await callText(client, "french")).toContain("Entrée invalide");
    expect(await callText(client, "json")).toContain("must have required property 'n'");
  }
});
