import { existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { buildAlone, callText, serverSource } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { mcpApp, startBuilt } from "../../support/process.js";
import { createProject } from "../../support/project.js";

const FS = `import fs, { readFileSync, readdirSync } from "node:fs"; import { join, dirname } from "node:path";
  import { fileURLToPath } from "node:url";`;
const build = (project, ...args) => mcpApp(["build", ...args], { cwd: project.root });
const probing = (value, top = "") =>
  serverSource(`{ name: "probe", handler: async () => text(${value}) }`, "", FS + top);
const probe = async (file) => callText(await connect((await startBuilt(file)).url), "probe");
const read = (project, file) => readFileSync(project.path(file), "utf8");

function shipped(project) {
  const isListed = (name) =>
    statSync(project.path(`dist/${name}`)).isFile() && !/^(server[\w-]*\.mjs|\.mcp-app)/.test(name);
  return readdirSync(project.path("dist"), { recursive: true }).filter(isListed).sort();
}

describe("files", () => {
  test("declared files ship, and no others", async () => {
    const project = createProject({
      ".gitignore": "*.bin\n",
      "src/db/towns.ts": `${FS} export default readFileSync(new URL("./towns é.csv", import.meta.url));`,
      "src/db/towns é.csv": "Alpha",
      "src/old.cjs": 'module.exports = require("fs").readFileSync(__dirname + "/old.txt");',
      "src/old.txt": "old",
      "src/worker.js":
        'import { parentPort } from "node:worker_threads"; import word from "./word.js"; parentPort.postMessage(word);',
      "src/word.js": 'export default "worked";',
      "migrations/meta/1.sql": "one",
      "private/payroll.csv": "",
      "extra/x.bin": "extra",
      "extra/.env": "KEY=1",
      "notes.txt": "",
      "mcp-app.config.ts": 'export default { include: ["extra/*", "src/old.txt"] };',
      "src/server.ts": probing(
        `[towns, old, readdirSync(new URL("../migrations", import.meta.url)), readFileSync("extra/x.bin"),
          JSON.parse(readFileSync(new URL("../package.json", import.meta.url))).version,
          await once(new Worker(new URL("worker.js", import.meta.url)), "message")]`,
        `import towns from "./db/towns.ts"; import old from "./old.cjs";
         import { Worker } from "node:worker_threads"; import { once } from "node:events";
         export const NEVER_SERVE = ["./private"], ROOT = new URL("..", import.meta.url);
         export const EXAMPLE = 'new URL("../notes.txt", import.meta.url)';
         // new URL("../notes.txt", import.meta.url)
         export const later = () => readFileSync("notes.txt");`,
      ),
    });
    expect(await probe(await buildAlone(project))).toBe("Alpha,old,meta,extra,1.0.0,worked");
    expect(shipped(project)).toEqual([
      ...["extra/x.bin", "migrations/meta/1.sql", "package.json", "src/db/towns é.csv"],
      ...["src/old.txt", "src/word.js", "src/worker.js"],
    ]);
  });

  test("what git ignores stays behind, and is there in the project", async () => {
    const project = createProject({
      "../.gitignore": "*.p8\n",
      ".gitignore": "store/*.db\r\ntoken.json\r\n",
      ".env": "KEY=1",
      "store/app.db": "live",
      "token.json": "{}",
      "assets/logo.svg": "",
      "assets/AuthKey_ABC.p8": "",
      "src/server.ts": probing(
        'readFileSync(new URL("../store/app.db", import.meta.url))',
        'export const paths = [new URL("../assets", import.meta.url), new URL("../token.json", import.meta.url)];',
      ),
    });
    symlinkSync(project.path(".env"), project.path("assets/settings.txt"));
    symlinkSync(project.path("token.json"), project.path("assets/link.json"));
    const { code, output } = await build(project);
    expect(code, output).toBe(0);
    expect(shipped(project)).toEqual(["assets/logo.svg", "store/.keep"]);
    expect(output).toMatch(/Not shipped: store\/app\.db, as git ignores it.*"include"/);
    expect(await probe(project.path("dist/server.mjs"))).toBe("live");

    project.write("src/server.ts", probing("token", 'import token from "../token.json";'));
    expect(await build(project)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/imports token\.json, which git ignores.*include: \["token\.json"\]/),
    });
  });

  test("a widget holds data that git ignores only through include, and generated code always", async () => {
    const project = createProject({
      ".gitignore": ".env\ntoken.json\n*.css\n",
      ".env": "PUBLIC_TITLE=Hi",
      "widgets/token.json": "{}",
      "widgets/_out.css": "p { color: red }",
      "widgets/a.html": `<link rel="stylesheet" href="_out.css">
        <script type="module">import token from "./token.json"; console.log(token, import.meta.env.PUBLIC_TITLE);</script>`,
      "src/server.ts": probing("1"),
    });
    for (const target of ["node", "widgets"])
      expect(await build(project, "--target", target)).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(/widget a imports widgets\/token\.json, which git ignores.*include: \[/),
      });
    project.write("mcp-app.config.ts", 'export default { include: ["widgets/token.json"] };');
    expect(await build(project, "--no-validate")).toMatchObject({ code: 0 });
  });

  test("a file that no longer ships is named by the build, and by the server that misses it", async () => {
    const project = createProject({
      "src/welcome.txt": "Hello",
      "src/server.ts": probing('readFileSync(join(import.meta.dirname, "welcome.txt"))'),
      "mcp-app.config.ts": 'export default { include: ["src/*.txt"] };',
    });
    await build(project, "--no-validate");
    project.remove("mcp-app.config.ts");
    const { output } = await build(project, "--no-validate");
    expect(output).toMatch(/last build shipped src\/welcome\.txt.*include: \["src\/welcome\.txt"\]/);
    expect(output).toMatch(/uses node:fs.*"include"/);
    const server = await startBuilt(await buildAlone(project));
    await callText(await connect(server.url), "probe");
    await server.waitFor(/ENOENT.*welcome\.txt.*add it to \\"include\\"/);
  });

  test("a build removes its own stale files, and never the user's", async () => {
    const sql = Object.fromEntries(["gone/a", "edited", "kept"].map((name) => [`sql/${name}.sql`, name]));
    const project = createProject({
      ...sql,
      "src/server.ts": probing('readdirSync(new URL("../sql", import.meta.url))'),
      "dist/sql/my.db": "mine",
    });
    await build(project, "--no-validate");
    project.write("dist/sql/edited.sql", "by hand");
    project.write("sql/edited.sql", "newer");
    expect((await build(project, "--no-validate")).stderr).toContain("dist/sql/edited.sql isn't as a build wrote it");
    project.write("src/server.ts", probing("1"));
    await build(project, "--no-validate");
    expect(readdirSync(project.path("dist"), { recursive: true }).sort()).toEqual([
      "server.mjs",
      "sql",
      "sql/edited.sql",
      "sql/my.db",
    ]);
    expect(read(project, "dist/sql/edited.sql")).toBe("by hand");
  });

  test.each([
    ["tempaltes/**", "matches no file"],
    [".env", "is never shipped"],
    ["../**/*.json", "lies outside the project"],
  ])("including %s is refused", async (glob, message) => {
    const config = `export default { include: ["${glob}"] };`;
    const project = createProject({ "src/server.ts": probing("1"), ".env": "A=1", "mcp-app.config.ts": config });
    expect(await build(project, "--no-validate")).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  });
});

describe("packages", () => {
  const manifest = (name, version, dependencies) => JSON.stringify({ name, version, dependencies });
  const PACKAGES = {
    "node_modules/outer/package.json": manifest("outer", "2.3.4", { inner: "1" }),
    "node_modules/outer/index.js": 'console.log("noise"); module.exports = require("inner");',
    "node_modules/inner/package.json": manifest("inner", "1.0.0"),
    "node_modules/inner/index.js": 'module.exports = require("fs").readFileSync(__dirname + "/word.txt", "utf8");',
    "node_modules/inner/word.txt": "inside",
    "node_modules/plain/package.json": manifest("plain", "1.0.0"),
    "node_modules/plain/index.js": `// Give it __dirname.
      import { createRequire } from "node:module"; const require = createRequire(import.meta.url);
      export default require("node:path").sep;`,
    "node_modules/tidy/package.json": manifest("tidy", "1.0.0"),
    "node_modules/tidy/index.js": "globalThis.tidy = (error) => error.stack.replaceAll(__dirname, '');",
    "src/server.ts": probing("outer + plain", 'import "tidy"; import outer from "outer"; import plain from "plain";'),
  };

  test("one that needs its own files is pinned under the name that the project imports", async () => {
    const project = createProject(PACKAGES);
    const { code, output } = await build(project);
    expect(code, output).toBe(0);
    expect(JSON.parse(read(project, "dist/package.json")).dependencies).toEqual({ outer: "2.3.4" });
    const client = await connect({ command: process.execPath, args: [project.path("dist/server.mjs"), "--stdio"] });
    expect(await callText(client, "probe")).toBe("inside/");

    project.write("mcp-app.config.ts", 'export default { bundle: ["outer"] };');
    expect((await build(project)).stderr).toMatch(/doesn't start: .*ENOENT.*word\.txt/);
  });

  test("the proof gives a package only what it declares", async () => {
    const project = createProject({ ...PACKAGES, "node_modules/outer/package.json": manifest("outer", "2.3.4") });
    const { code, stderr } = await build(project);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/Cannot find module 'inner'[\s\S]*"external"/)]);
    expect(existsSync(project.path("dist"))).toBe(false);
  });

  test("the fetch target warns of one that it must bundle, and refuses one with a native module", async () => {
    const project = createProject(PACKAGES);
    const buildForFetch = () => build(project, "--target", "fetch", "--no-validate");
    expect(await buildForFetch()).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("outer reads its own files"),
    });
    project.write("node_modules/inner/linux.node", "binary");
    expect(await buildForFetch()).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("outer loads a native module"),
    });
  });

  test("a desktop bundle holds them", async () => {
    const { unpackExtension } = await import("@anthropic-ai/mcpb");
    const file = await buildAlone(createProject(PACKAGES), ["--target", "mcpb"]);
    const outputDir = join(dirname(file), "unpacked");
    await unpackExtension({ mcpbPath: join(dirname(file), "test-app.mcpb"), outputDir, silent: true });
    expect(await probe(join(outputDir, "server/server.mjs"))).toBe("inside/");
  });
});
