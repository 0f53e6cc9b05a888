// Databases that let one process in at a time, under dev.
import { appendFileSync, symlinkSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { versioned } from "../dev/support.js";
import { installed } from "../outside/hosts/installed.js";
import { callText } from "../support/apps.js";
import { connect } from "../support/clients.js";
import { mcpAppBin, run, start } from "../support/process.js";
import { createProject } from "../support/project.js";

/** Each defines `add`, which inserts a row and gives the number of rows. */
const DATABASES = [
  {
    name: "better-sqlite3",
    refusal: /database is locked/,
    open: `import Database from "better-sqlite3";
      const db = new Database("notes.db", { timeout: 0 });
      db.exec("pragma locking_mode = exclusive; begin exclusive; create table if not exists notes (n integer); commit");
      const add = async () => db.prepare("insert into notes values (1)").run().lastInsertRowid;`,
  },
  {
    name: "@duckdb/node-api",
    refusal: /Could not set lock/,
    open: `import { DuckDBInstance } from "@duckdb/node-api";
      const db = await (await DuckDBInstance.create("notes.db")).connect();
      await db.run("create table if not exists notes (n integer)");
      const add = async () => (await db.runAndReadAll("insert into notes values (1); select count(*) from notes")).getRows()[0][0];`,
  },
];
const tools = `{ name: "add", handler: async () => text(await add()) },
  { name: "long", async handler() {
    console.log("long call started");
    while (!existsSync("go.log")) await new Promise((resolve) => setTimeout(resolve, 10));
    return text(await add());
  } }`;

test.for(DATABASES)("$name keeps every row through saves, and no call fails", async ({ name, open, refusal }) => {
  // better-sqlite3 needs Node 22 or later.
  const node = installed("Node 24", ".cache/node/bin/node");
  const source = (label, more = "") =>
    versioned(label, { tools, top: `import { existsSync } from "node:fs"; ${open} ${more}` });
  const project = createProject({ "src/server.ts": source(0) });
  const [folder] = name.split("/");
  symlinkSync(installed(name, `test/packages/node_modules/${folder}`), project.path(`node_modules/${folder}`));
  const dev = start(node, [mcpAppBin, "dev", "--no-open", "--port", "0"], { cwd: project.root });
  onTestFinished(() => dev.stop());
  const [url] = await dev.waitFor(/http:\S+\/mcp/);
  const client = await connect(url);
  let rows = 0;
  const addRow = async () => expect(await callText(client, "add")).toBe(String(++rows));

  for (let label = 1; label <= 5; label++) {
    project.write("src/server.ts", source(label));
    do await addRow();
    while ((await callText(client, "version")) !== String(label));
  }

  const long = callText(client, "long");
  await dev.waitFor(/long call started/);
  project.write("src/server.ts", source(6));
  await dev.waitFor(/The save waits for long/);
  appendFileSync(project.path("go.log"), "");
  expect(await long).toBe(String(++rows));
  await expect.poll(() => callText(client, "version")).toBe("6");

  // This version has the lock when it fails.
  project.write("src/server.ts", source(7, 'throw new Error("Broken");'));
  await addRow();
  await dev.waitFor(/Broken[\s\S]*last good version is still serving/);
  expect(await callText(client, "version")).toBe("6");
  project.write("src/server.ts", source(8));
  await expect.poll(() => callText(client, "version")).toBe("8");
  await addRow();
  expect(dev.output).not.toMatch(refusal);

  const beside = await run(node, [mcpAppBin, "call", "add"], { cwd: project.root });
  expect(beside.code, beside.output).toBe(0);
  expect(JSON.parse(beside.stdout).content[0].text).toBe(String(++rows));
});
