import { statSync } from "node:fs";
import { join } from "node:path";
import { parse } from "dotenv";
import { readText } from "../support/text-file.ts";

/** The variables of the project's `.env` that the real environment doesn't set. */
export function readEnv(root: string): Record<string, string> {
  const file = join(root, ".env");
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return {};
  return Object.fromEntries(Object.entries(parse(readText(file))).filter(([name]) => process.env[name] === undefined));
}
