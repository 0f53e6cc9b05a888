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
  test("those that the code reads are shipped, however it names them, and no others", async () => {
    const project = createProject({
      "src/paths.ts": `${FS} export const ROOT = join(dirname(fileURLToPath(import.meta.url)), "..");`,
      "src/db/towns.ts": `${FS} export default readFileSync(new URL("./towns é.csv", import.meta.url));`,
      "src/db/towns é.csv": "Alpha",
      "src/old.cjs": 'module.exports = require("fs").readFileSync(__dirname + "/old.txt");',
      "src/old.txt": "old",
      "src/worker.js":
        'import { parentPort } from "node:worker_threads"; import word from "./word.js"; parentPort.postMessage(word);',
      "src/word.js": 'export default "worked";',
      "migrations/meta/1.sql": "one",
      "templates/hello.html": "Hello",
      "templates/unused.txt": "",
      "prompts/a.md": "prompt",
      "data.json": "42",
      "extra/x.bin": "extra",
      "extra/.env": "KEY=1",
      "notes.txt": "",
      "mcp-app.config.ts": 'export default { include: ["extra/*"] };',
      "src/server.ts": probing(
        `[towns, old, readdirSync(settings.migrationsFolder), page("hello"), readFileSync("prompts/a.md"), beside("../data.json"),
          JSON.parse(readFileSync(join(ROOT, "package.json"))).version,
          await once(new Worker(new URL("worker.js", import.meta.url)), "message")]`,
        `import { ROOT } from "./paths.ts"; import towns from "./db/towns.ts"; import old from "./old.cjs";
         import { Worker } from "node:worker_threads"; import { once } from "node:events";
         const settings = { migrationsFolder: "./migrations" };
         const page = (name) => readFileSync(join(ROOT, "templates", name + ".html"));
         const beside = (name) => readFileSync(new URL(name, import.meta.url));`,
      ),
    });
    expect(await probe(await buildAlone(project))).toBe("Alpha,old,meta,Hello,prompt,42,1.0.0,worked");
    expect(shipped(project)).toEqual([
      ...["data.json", "extra/x.bin", "migrations/meta/1.sql", "package.json", "prompts/a.md", "src/db/towns é.csv"],
      ...["src/old.txt", "src/word.js", "src/worker.js", "templates/hello.html"],
    ]);
  });

  test("secrets, databases, written files and the whole project stay behind, and are there in the project", async () => {
    const project = createProject({
      ".env": "KEY=1",
      "store/app.db": "live",
      "assets/logo.svg": "",
      "assets/tls.key": "",
      "assets/cache": "SQLite format 3\0",
      "state.json": "1",
      "src/server.ts": probing(
        "data",
        `const data = readFileSync(new URL("../store/app.db", import.meta.url));
         readdirSync(join(__dirname, "..")); readdirSync(join(__dirname, "../assets")); fs.existsSync(".env");
         export const save = () => fs.writeFileSync("state.json", readFileSync("state.json"));`,
      ),
    });
    symlinkSync(project.path(".env"), project.path("assets/settings.txt"));
    const { code, output } = await build(project);
    expect(code, output).toBe(0);
    expect(shipped(project)).toEqual(["assets/logo.svg", "store/.keep"]);
    expect(output).toContain("Not shipped: store/app.db, as it is a database.");
    expect(output).toContain("Not shipped: ., as it is the whole project.");
    expect(output).toMatch(/Not proved: it starts in this project, but not from dist alone.*\s.*dist\/store\/app\.db/);
    expect(await probe(project.path("dist/server.mjs"))).toBe("live");
  });

  test("a build removes its own stale files, and never the user's", async () => {
    const sql = Object.fromEntries(["gone/a", "edited", "kept"].map((name) => [`sql/${name}.sql`, name]));
    const project = createProject({ ...sql, "src/server.ts": probing('readdirSync("sql")'), "dist/sql/my.db": "mine" });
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

  test("paths and a Dockerfile that were written for one file get a warning", async () => {
    const project = createProject({
      Dockerfile: "COPY --from=build /app/dist/server.mjs .",
      "data.json": "1",
      "src/a.txt": "",
      "dist/app.db": "live",
      "src/tools/a.ts": `${FS} export const load = () => readFileSync(new URL("../data.json", import.meta.url));`,
      "src/server.ts": probing(
        'load() + readFileSync(__dirname + "/a.txt") + fs.statSync(__dirname + "/app.db")',
        'import { load } from "./tools/a.ts";',
      ),
    });
    const { stderr } = await build(project, "--no-validate");
    expect(stderr).toContain("Dockerfile copies only dist/server.mjs");
    expect(stderr).toMatch(/names src\/data\.json.*If data\.json is meant/);
    expect(stderr).toMatch(/names src\/app\.db.*If dist\/app\.db is meant/);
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
