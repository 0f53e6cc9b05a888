import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UserError } from "../../support/user-error.ts";

/** Contents by file name. */
export type OutputFiles = Record<string, string | Uint8Array>;

/** Replaces each file in one step, in the given order, and none until all are written. `stale` files go then too. */
export function writeOutput(root: string, folder: string, files: OutputFiles, stale: string[] = []): void {
  const pathOf = (name: string): string => join(root, folder, name);
  const drafts = new Map<string, string>();
  try {
    mkdirSync(join(root, folder), { recursive: true });
    for (const [name, content] of Object.entries(files)) {
      const draft = pathOf(`.${name}.${process.pid}.tmp`);
      drafts.set(name, draft);
      writeFileSync(draft, content);
    }
    // First, because on macOS and Windows a new name may be a stale one in other letter case.
    for (const name of stale) rmSync(pathOf(name));
    for (const [name, draft] of drafts) renameSync(draft, pathOf(name));
  } catch (error) {
    for (const draft of drafts.values()) rmSync(draft, { force: true });
    throw new UserError(`Cannot write to ${folder}: ${messageOf(error)}`);
  }
}
