import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { repoRoot } from "../../support/project.js";

/** The full path of a file that a host needs. A missing host is a failure, never a skip. */
export function installed(host, file) {
  const path = resolve(repoRoot, file);
  if (!existsSync(path))
    throw new Error(`${host} is not installed: ${path} is missing. Run scripts/install-outside.sh.`);
  return path;
}
