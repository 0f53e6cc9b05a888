import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { read, snapshot } from "../../scaffold/support.js";
import { readWidget, serverSource, widgetSource } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { mcpApp, startBuilt } from "../../support/process.js";
import { createProject, scratchFolder } from "../../support/project.js";

const FOREIGN = { "mcp-app.config.ts": 'export default { server: { command: "python server.py" } };' };
const build = (root, ...args) => mcpApp(["build", ...args], { cwd: root });
const manifestOf = (root) => JSON.parse(read(root, "dist/widgets/manifest.json"));
const outputOf = (root) => readdirSync(join(root, "dist/widgets")).sort();

test("a folder of widgets builds with no server, config or packages, and gains only dist", async () => {
  const root = scratchFolder();
  mkdirSync(join(root, "widgets"));
  const script = 'import { connectWidget } from "create-mcp-app/widget"; connectWidget();';
  writeFileSync(join(root, "widgets/café menu.html"), `<p>Crème</p><script type="module">${script}</script>`);
  const { code, output } = await build(join(root, "widgets"), "--target", "widgets");
  expect(code, output).toBe(0);
  expect(output).toMatch(/dist\/widgets\/café menu\.html +\d+\.\d kB .* gzipped/);
  expect(readdirSync(root).sort()).toEqual(["dist", "widgets"]);

  const html = read(root, "dist/widgets/café menu.html");
  expect(html).toContain("Crème");
  expect(manifestOf(root)).toEqual({
    version: 1,
    widgets: {
      "café menu": {
        file: "café menu.html",
        uri: "ui://widgets/caf%C3%A9%20menu.html",
        hashedUri: expect.stringMatching(/^ui:\/\/widgets\/caf%C3%A9%20menu\.[a-f\d]{12}\.html$/),
        mimeType: "text/html;profile=mcp-app",
        size: Buffer.byteLength(html),
        sha256: createHash("sha256").update(html).digest("hex"),
      },
    },
  });
});

test("an app's widgets come out as its own server gives them, and the hashed URI follows their metadata", async () => {
  const app = (origin) => serverSource("", `widgets: { a: { csp: { connectDomains: ["${origin}"] } } }`);
  const project = createProject({ "src/server.ts": app("https://a.example.com"), "widgets/a.html": widgetSource("A") });
  await build(project.root);
  await build(project.root, "--target", "widgets");
  const served = await readWidget(await connect((await startBuilt(project.path("dist/server.mjs"))).url), "a");
  const before = manifestOf(project.root).widgets.a;
  expect(read(project.root, "dist/widgets/a.html")).toBe(served.text);
  expect(before._meta).toEqual(served._meta);
  expect(before._meta.ui.csp.connectDomains).toEqual(["https://a.example.com"]);

  project.write("src/server.ts", app("https://b.example.com"));
  await build(project.root, "--target", "widgets");
  const after = manifestOf(project.root).widgets.a;
  expect(after.sha256).toBe(before.sha256);
  expect(after.hashedUri).not.toBe(before.hashedUri);
});

test("a build replaces only what the last one wrote, and a failed one replaces nothing", async () => {
  const widgets = Object.fromEntries(["a", "gone", "edited"].map((name) => [`widgets/${name}.html`, `<p>${name}`]));
  const project = createProject({ ...FOREIGN, ...widgets, "dist/widgets/mine.html": "mine" });
  await build(project.root);
  project.write("dist/widgets/edited.html", "by hand");
  project.remove("widgets/gone.html");
  project.remove("widgets/edited.html");
  project.write("widgets/a.html", "<p>new");
  const before = snapshot(project.path("dist"));
  for (const [file, source, message] of [
    ["widgets/b.html", '<img src="missing.png">', /missing\.png/],
    ["widgets/mine.html", "<p>widget", /dist\/widgets\/mine\.html wasn't written by this build/],
  ]) {
    project.write(file, source);
    expect(await build(project.root)).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
    expect(snapshot(project.path("dist"))).toEqual(before);
    project.remove(file);
  }

  expect((await build(project.root)).code).toBe(0);
  expect(outputOf(project.root)).toEqual(["a.html", "edited.html", "manifest.json", "mine.html"]);
  expect(read(project.root, "dist/widgets/a.html")).toContain("new");
  expect(Object.keys(manifestOf(project.root).widgets)).toEqual(["a"]);
});

test.each([
  [{ "dist/widgets/manifest.json": '{ "main.js": {} }' }, [], /manifest\.json wasn't written by this build/],
  [{ "dist/widgets": "a file" }, [], /Cannot write to dist\/widgets/],
  [{}, ["--target", "node"], /--target node bundles a server.*Use --target widgets/],
  [
    { "mcp-app.config.ts": 'export default { widgets: "src" };', "src/a.ts": "" },
    ["--target", "widgets"],
    /no widgets/,
  ],
])("with %j and %j, the build is refused", async (files, args, message) => {
  const project = createProject({ ...FOREIGN, "widgets/a.html": "<p>A", ...files });
  const { code, stderr } = await build(project.root, ...args);
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/^\s+at /m);
});
