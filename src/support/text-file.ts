import { readFileSync } from "node:fs";
import { UserError } from "./user-error.ts";

/** Reads UTF-8, dropping a byte order mark. */
export function readText(path: string): string {
  const bytes = readFileSync(path);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new UserError(`${path} is not UTF-8 text. Save it with the encoding UTF-8.`);
  }
}
