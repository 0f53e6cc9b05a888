import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../../support/user-error.ts";

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

/** What stands in a path's way. Letter case is ignored, as on the disks of macOS and Windows. */
function obstacle(folder: string, [name = "", ...rest]: string[]): string | undefined {
  const entry = readdirSync(folder).find((existing) => existing.toLowerCase() === name.toLowerCase());
  if (entry === undefined) return undefined;
  if (rest.length === 0 || !isFolder(join(folder, entry))) return entry;
  const deeper = obstacle(join(folder, entry), rest);
  return deeper && `${entry}/${deeper}`;
}

/** The existing entries that writing these files would replace. */
export function findConflicts(root: string, files: Iterable<string>): string[] {
  try {
    if (!statSync(root, { throwIfNoEntry: false })) return [];
    return [...new Set([...files].flatMap((file) => obstacle(root, file.split("/")) ?? []))];
  } catch (error) {
    throw cannotWrite(root, error);
  }
}

function cannotWrite(root: string, error: unknown): UserError {
  const { code, message } = error as NodeJS.ErrnoException;
  const cause = code === "ENOTDIR" ? "a file stands where a folder is needed" : message;
  return new UserError(
    `Cannot write to ${root}: ${cause}. Nothing was changed. Choose a folder that you can write to.`,
  );
}

/** Writes all of the files or none, and never over an existing one. */
export function writeNewFiles(root: string, files: Map<string, string | Buffer>): void {
  const created: string[] = [];
  // With a listener, Ctrl-C cannot stop the process between two files.
  const ignore = (): void => {};
  process.on("SIGINT", ignore);
  try {
    for (const [file, content] of files) {
      const path = join(root, file);
      const firstNewFolder = mkdirSync(dirname(path), { recursive: true });
      if (firstNewFolder) created.push(firstNewFolder);
      writeFileSync(path, "", { flag: "wx" });
      created.push(path);
      writeFileSync(path, content);
    }
  } catch (error) {
    for (const path of created) rmSync(path, { recursive: true, force: true });
    throw cannotWrite(root, error);
  } finally {
    process.off("SIGINT", ignore);
  }
}
