import { readFileSync, statSync } from "node:fs";
import { shortHash } from "../../support/hash.ts";

const MAX_HASHED_BYTES = 2_000_000;

/** Undefined for a file that is missing, or too large to read at each change. */
export function contentHash(path: string): string | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_HASHED_BYTES ? shortHash(readFileSync(path)) : undefined;
  } catch {
    return undefined;
  }
}
