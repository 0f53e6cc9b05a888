import { statSync } from "node:fs";

/** Text that changes when a file is written or replaced. Undefined if there is no such file. */
export function fileStamp(path: string): string | undefined {
  try {
    const { ino, size, mtimeNs } = statSync(path, { bigint: true });
    return `${ino} ${size} ${mtimeNs}`;
  } catch {
    return undefined;
  }
}
