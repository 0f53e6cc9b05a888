// Popular packages that don't work from inside a bundle, each built, installed and called away from its project.
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { installed } from "../outside/hosts/installed.js";
import { callText, serverSource } from "../support/apps.js";
import { connect } from "../support/clients.js";
import { mcpAppBin, run, start } from "../support/process.js";
import { createProject, repoRoot, scratchFolder } from "../support/project.js";

const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
const versionsOf = (names) => {
  const { dependencies } = manifestIn(join(repoRoot, "test/packages"));
  return Object.fromEntries(names.map((name) => [name, dependencies[name]]));
};

const MIGRATIONS = {
  "drizzle/0000_towns.sql":
    "create table towns (name text);\n--> statement-breakpoint\ninsert into towns values ('Alpha');",
  "drizzle/meta/_journal.json": JSON.stringify({
    entries: [{ idx: 0, when: 1, tag: "0000_towns", breakpoints: true }],
  }),
};
const migrated = (driver, database) => `import { drizzle } from "drizzle-orm/${driver}";
  import { migrate } from "drizzle-orm/${driver}/migrator";
  const db = drizzle("${database}");
  await migrate(db, { migrationsFolder: "./drizzle" });`;

/** `uses` are the project's dependencies, and `pinned` those that dist must install, if not all. */
const APPS = [
  {
    uses: ["pino", "pino-pretty"],
    top: 'import pino from "pino"; const log = pino({ transport: { target: "pino-pretty", options: { destination: 2, colorize: false } } });',
    probe: '(log.info("probed"), "logged")',
    answer: "logged",
    prints: /INFO \(\d+\): probed/,
  },
  {
    uses: ["sharp"],
    top: 'import sharp from "sharp";',
    probe:
      '(await sharp({ create: { width: 4, height: 4, channels: 3, background: "red" } }).png().toBuffer()).subarray(1, 4)',
    answer: "PNG",
  },
  {
    uses: ["pdfkit"],
    top: 'import Document from "pdfkit"; import { buffer } from "node:stream/consumers";',
    probe:
      '{ const pdf = new Document().font("Times-Roman").text("Hi"); pdf.end(); return (await buffer(pdf)).subarray(0, 4); }',
    answer: "%PDF",
  },
  {
    uses: ["jsdom"],
    top: 'import { JSDOM } from "jsdom";',
    probe:
      '{ const { window } = new JSDOM("<p>"); return window.getComputedStyle(window.document.querySelector("p")).display; }',
    answer: "block",
  },
  {
    uses: ["better-sqlite3", "drizzle-orm"],
    pinned: ["better-sqlite3"],
    files: MIGRATIONS,
    top: migrated("better-sqlite3", "app.db"),
    probe: 'db.get("select name from towns").name',
    answer: "Alpha",
  },
  {
    uses: ["@libsql/client", "drizzle-orm"],
    pinned: ["@libsql/client"],
    files: MIGRATIONS,
    top: migrated("libsql", "file:app.db"),
    probe: '(await db.all("select name from towns"))[0].name',
    answer: "Alpha",
  },
  {
    uses: ["@electric-sql/pglite", "drizzle-orm"],
    pinned: ["@electric-sql/pglite"],
    files: MIGRATIONS,
    top: migrated("pglite", "./pgdata"),
    probe: '(await db.execute("select name from towns")).rows[0].name',
    answer: "Alpha",
  },
  {
    uses: ["@duckdb/node-api"],
    files: { "towns.csv": "name,size\nAlpha,1\n" },
    top: `import { DuckDBInstance } from "@duckdb/node-api"; import { join } from "node:path";
      const db = await (await DuckDBInstance.create("app.duckdb")).connect();`,
    probe:
      '(await db.runAndReadAll("select name from read_csv(?)", [join(import.meta.dirname, "../towns.csv")])).getRows()[0][0]',
    answer: "Alpha",
  },
];

function projectOf({ uses, files, top, probe }) {
  const project = createProject({
    ...files,
    "package.json": JSON.stringify({ name: "app", type: "module", dependencies: versionsOf(uses) }),
    "src/server.ts": serverSource(
      '{ name: "probe", handler: async () => text(await probe()) }',
      "",
      `${top}\nconst probe = async () => ${probe};`,
    ),
  });
  for (const name of uses) {
    mkdirSync(dirname(project.path(`node_modules/${name}`)), { recursive: true });
    symlinkSync(installed(name, `test/packages/node_modules/${name}`), project.path(`node_modules/${name}`));
  }
  return project;
}

async function serve(node, args, cwd) {
  const server = start(node, args, { cwd, env: { PORT: "0" } });
  onTestFinished(() => server.stop());
  const [url] = await server.waitFor(/http:[\w/.:]+\/mcp/);
  return { server, client: await connect(url) };
}

test.for(APPS)(
  "$uses.0 builds beside a running dev, and runs from a copy of dist",
  { timeout: 240_000 },
  async (app) => {
    // Some of them need Node 22 or later.
    const node = installed("Node 24", ".cache/node/bin/node");
    const project = projectOf(app);
    const dev = await serve(node, [mcpAppBin, "dev", "--no-open", "--port", "0"], project.root);
    expect(await callText(dev.client, "probe")).toBe(app.answer);
    const build = await run(node, [mcpAppBin, "build"], { cwd: project.root });
    expect([build.code, build.output]).toEqual([0, expect.stringContaining("It started from a copy of dist alone")]);
    await dev.server.stop();

    const copy = scratchFolder();
    cpSync(project.path("dist"), copy, { recursive: true });
    expect(manifestIn(copy).dependencies).toEqual(versionsOf(app.pinned ?? app.uses));
    const env = { PATH: dirname(node) + delimiter + process.env.PATH };
    const install = await run("npm", ["install", "--prefer-offline", "--ignore-scripts", "--no-audit"], {
      cwd: copy,
      env,
    });
    expect(install.code, install.output).toBe(0);

    const { server, client } = await serve(node, ["server.mjs"], copy);
    expect(await callText(client, "probe")).toBe(app.answer);
    if (app.prints) await server.waitFor(app.prints);
  },
);
