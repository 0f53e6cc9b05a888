// Popular packages that don't work from inside a bundle, in one app that is built, installed and called away from its project.
import { cpSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { installed } from "../outside/hosts/installed.js";
import { callText, serverSource } from "../support/apps.js";
import { connect } from "../support/clients.js";
import { deadlinesEnv } from "../support/deadlines.js";
import { mcpAppBin, run, start } from "../support/process.js";
import { createProject, repoRoot, scratchFolder } from "../support/project.js";
import { addPackages } from "./support.js";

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

/** Each is a module of the app. `uses` are its dependencies, and `pinned` those that dist must install, if not all. */
const MODULES = [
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
    top: migrated("libsql", "file:libsql.db"),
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

const toolOf = ({ uses }) => uses[0].replace(/\W/g, "_");
const unique = (lists) => [...new Set(lists.flat())];

function createApp() {
  const uses = unique(MODULES.map(({ uses }) => uses));
  const tools = MODULES.map(toolOf);
  const project = createProject({
    "package.json": JSON.stringify({ name: "app", type: "module", dependencies: versionsOf(uses) }),
    "mcp-app.config.ts": 'export default { include: ["drizzle", "towns.csv"] };',
    "src/server.ts": serverSource(
      tools.map((tool) => `{ name: "${tool}", handler: async () => text(await ${tool}()) }`).join(),
      "",
      tools.map((tool) => `import ${tool} from "./${tool}.ts";`).join("\n"),
    ),
  });
  for (const module of MODULES) {
    project.write(`src/${toolOf(module)}.ts`, `${module.top}\nexport default async () => ${module.probe};`);
    for (const [file, text] of Object.entries(module.files ?? {})) project.write(file, text);
  }
  addPackages(project, ...uses);
  return project;
}

// Some of them need Node 22 or later.
const node = installed("Node 24", ".cache/node/bin/node");
const project = createApp();
/** Four databases take many seconds to start on a busy machine. */
const PATIENT = deadlinesEnv({ appLoad: 120_000, buildStart: 120_000 });

async function serve(args, cwd) {
  const server = start(node, args, { cwd, env: { PORT: "0", ...PATIENT } });
  const [url] = await server.waitFor(/http:[\w/.:]+\/mcp/);
  return { server, client: await connect(url) };
}

describe("in dev", () => {
  let dev;
  beforeAll(async () => {
    dev = await serve([mcpAppBin, "dev", "--no-open", "--port", "0"], project.root);
    return () => dev.server.stop();
  });

  test.for(MODULES)("$uses.0 works", async (module, { onTestFailed }) => {
    onTestFailed(() => console.error(dev.server.output));
    expect(await callText(dev.client, toolOf(module))).toBe(module.answer);
  });

  test("the app builds meanwhile, and dist lists the packages that it needs", async () => {
    const build = await run(node, [mcpAppBin, "build"], { cwd: project.root, env: PATIENT });
    expect([build.code, build.output]).toEqual([0, expect.stringContaining("It started from a copy of dist alone")]);
    const needed = unique(MODULES.map(({ pinned, uses }) => pinned ?? uses));
    expect(manifestIn(project.path("dist")).dependencies).toEqual(versionsOf(needed));
  });
});

describe("from a copy of dist", () => {
  let built;
  beforeAll(async () => {
    const cwd = scratchFolder();
    cpSync(project.path("dist"), cwd, { recursive: true });
    const env = { PATH: dirname(node) + delimiter + process.env.PATH };
    const install = await run("npm", ["install", "--prefer-offline", "--ignore-scripts", "--no-audit"], { cwd, env });
    expect(install.code, install.output).toBe(0);
    built = await serve(["server.mjs"], cwd);
  });

  test.for(MODULES)("$uses.0 works", async (module) => {
    expect(await callText(built.client, toolOf(module))).toBe(module.answer);
    if (module.prints) await built.server.waitFor(module.prints);
  });
});
