import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import Database from "libsql";
import { dataFolder } from "./settings.ts";

// The build ships a file or folder that is named in this way.
const migrations = fileURLToPath(new URL("../migrations", import.meta.url));

mkdirSync(dataFolder, { recursive: true });
export const database = new Database(join(dataFolder, "expenses.db"));
database.exec("pragma journal_mode = wal; pragma busy_timeout = 5000");

// Dev runs this before it loads the next version, and a built server does once its calls have ended.
process.once("SIGTERM", () => database.close());

export function rows<Row>(sql: string, ...values: unknown[]): Row[] {
  return database.prepare(sql).all(values) as Row[];
}

function migrate(): void {
  database.exec("create table if not exists migrations (name text primary key)");
  const done = rows<{ name: string }>("select name from migrations").map(({ name }) => name);
  const pending = readdirSync(migrations).filter((name) => name.endsWith(".sql") && !done.includes(name));
  for (const name of pending.sort()) {
    database.exec(readFileSync(join(migrations, name), "utf8"));
    database.prepare("insert into migrations values (?)").run([name]);
  }
}

database.transaction(migrate).immediate();
