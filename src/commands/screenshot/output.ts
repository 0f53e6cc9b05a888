import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, UserError } from "../../support/user-error.ts";

const PNG_SIGNATURE = Buffer.from("\x89PNG", "latin1");

/** A tool's name is the server's to choose, and must not lead out of the folder. */
export function fileStem(name: string): string {
  return (
    name
      .replace(/[^\p{L}\p{N}_-]+/gu, "-")
      .replace(/^-+|-+$/g, "")
      .slice(0, 80) || "widget"
  );
}

/** `NAME`, or else `NAME-2`, `NAME-3` and so on: the first that doesn't exist. */
export function freePath(stem: string, extension = ""): string {
  for (let number = 1; ; number++) {
    const path = `${stem}${number > 1 ? `-${number}` : ""}${extension}`;
    if (!existsSync(path)) return path;
  }
}

/** Only an earlier picture, or an empty file, may be replaced. */
export function assertReplaceable(file: string): void {
  const stats = existsSync(file) ? statSync(file) : undefined;
  if (!stats || (stats.isFile() && (stats.size === 0 || readFileSync(file).subarray(0, 4).equals(PNG_SIGNATURE))))
    return;
  throw new UserError(`${file} exists and is not a PNG. Name another file with --out.`);
}

export function savePicture(file: string, png: Buffer): void {
  assertReplaceable(file);
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, png);
  } catch (error) {
    throw new UserError(`Cannot write ${file}: ${messageOf(error)}. Name another place with --out.`);
  }
}
