import { closeSync, existsSync, openSync, readSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";

const DATABASE_NAME = /\.(db|db3|sqlite3?|duckdb)(-wal|-shm|-journal|\.wal)?$/i;
const ENV_NAME = /^\.env($|\.)|\.env$|^\.(dev\.vars|envrc)($|\.)/i;
const SECRET_NAME =
  /\.(pem|key|p12|pfx)$|^id_(rsa|ecdsa|ed25519)$|^\.(npmrc|netrc)$|(secrets?|credentials|service-?account.*)\.(json|ya?ml)$/i;
/** What PGlite and LevelDB keep in their folders. */
const DATABASE_MARKS = ["PG_VERSION", "CURRENT"];

/** A link is copied as the file that it leads to, so both names count. */
function isNamed(path: string, pattern: RegExp): boolean {
  return pattern.test(basename(path)) || (existsSync(path) && pattern.test(basename(realpathSync(path))));
}

export function isEnvFile(path: string): boolean {
  return isNamed(path, ENV_NAME);
}

export function hasDatabaseName(path: string): boolean {
  return DATABASE_NAME.test(path);
}

function hasDatabaseHeader(file: string): boolean {
  const start = Buffer.alloc(16);
  const descriptor = openSync(file, "r");
  readSync(descriptor, start);
  closeSync(descriptor);
  return /^SQLite format 3|^.{8}DUCK/s.test(start.toString("latin1"));
}

/** Why a file or folder that exists must not be shipped unasked, if it mustn't. */
export function whyPrivate(path: string): string | undefined {
  if (isEnvFile(path) || isNamed(path, SECRET_NAME)) return "it may hold secrets";
  const isDatabase = statSync(path).isDirectory()
    ? DATABASE_MARKS.some((mark) => existsSync(join(path, mark)))
    : hasDatabaseName(path) || /-(wal|shm|journal)$/.test(path) || hasDatabaseHeader(path);
  return isDatabase ? "it is a database" : undefined;
}
