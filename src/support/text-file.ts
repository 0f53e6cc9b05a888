import { readFileSync } from "node:fs";

/** Reads UTF-8, dropping a byte order mark. */
export function readText(path: string): string {
  return new TextDecoder().decode(readFileSync(path));
}
