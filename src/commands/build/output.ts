import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf, UserError } from "../../support/user-error.ts";

/** Contents by path, with forward slashes. */
export type OutputFiles = Record<string, string | Uint8Array>;

/** Writes every file to a temporary name, then deletes the `stale` files and renames the new ones in order. */
export function writeOutput(root: string, folder: string, files: OutputFiles, stale: string[] = []): void {
  const pathOf = (name: string): string => join(root, folder, name);
  const drafts = new Map<string, string>();
  try {
    for (const [name, content] of Object.entries(files)) {
      const draft = join(dirname(pathOf(name)), `.${basename(name)}.${process.pid}.tmp`);
      mkdirSync(dirname(draft), { recursive: true });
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
