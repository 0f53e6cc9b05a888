import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";

const folders = new Map<string, string>();

/** A folder for this process's generated modules, from which the project's packages resolve. It goes at exit. */
export function scratchFolder(root: string): string {
  const parent = join(root, "node_modules/.cache/mcp-app");
  // Made again each time, because an install may have wiped node_modules.
  mkdirSync(folders.get(root) ?? parent, { recursive: true });
  let folder = folders.get(root);
  if (!folder) {
    const made = mkdtempSync(join(parent, "run-"));
    process.once("exit", () => rmSync(made, { recursive: true, force: true }));
    folders.set(root, made);
    folder = made;
  }
  return folder;
}
