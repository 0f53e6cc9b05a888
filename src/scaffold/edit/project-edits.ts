import { accessSync, constants, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../support/user-error.ts";
import { addNeeds, formatManifest, type Manifest } from "../packages/manifest.ts";
import type { Instance } from "../templates/instance.ts";
import { emptyConfig } from "../templates/project-files.ts";
import { CannotEdit } from "./source-editor.ts";
import { pluginLines, serverLines, wirePlugins, wireServer } from "./wire.ts";

/** A change to one of the user's files: its new text, or else what they must add themselves, and why. */
export type Edit = { file: string; text: string } | { file: string; reason: string; lines: string[] };

function readForEdit(path: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
  } catch (error) {
    // Saving text that was decoded loosely would damage it.
    throw new CannotEdit(`it cannot be read as UTF-8 (${(error as Error).message})`);
  }
}

/** Checked before anything is written, so that a locked file gets lines to add rather than a failure half way. */
function requireWritable(path: string): void {
  try {
    if (existsSync(path)) accessSync(path, constants.W_OK);
  } catch {
    throw new CannotEdit("it is read-only");
  }
}

function edit(
  root: string,
  file: string,
  read: () => string,
  change: (source: string) => string,
  lines: string[],
): Edit[] {
  try {
    const source = read();
    const text = change(source);
    if (text === source) return [];
    requireWritable(join(root, file));
    return [{ file, text }];
  } catch (error) {
    if (!(error instanceof CannotEdit)) throw error;
    return [{ file, reason: error.message, lines }];
  }
}

export function serverEdit(root: string, entry: string, instance: Instance): Edit[] {
  const read = (): string => readForEdit(join(root, entry));
  return edit(root, entry, read, (source) => wireServer(source, instance, entry), serverLines(instance, entry));
}

export function configEdit(root: string, file: string, { needs }: Instance): Edit[] {
  const plugins = needs.flatMap(({ plugin }) => plugin ?? []);
  if (plugins.length === 0) return [];
  const read = (): string => (existsSync(join(root, file)) ? readForEdit(join(root, file)) : emptyConfig());
  return edit(root, file, read, (source) => wirePlugins(source, plugins), pluginLines(plugins));
}

export function readManifest(root: string): { manifest: Manifest; source: string } {
  const path = join(root, "package.json");
  try {
    const source = readForEdit(path);
    return { manifest: { ...JSON.parse(source.trimStart()) }, source };
  } catch (error) {
    throw new UserError(`Cannot read ${path}: ${(error as Error).message}. Fix it, then try again.`);
  }
}

/** Returns the edit, if any is needed, and the names of the packages that it adds. */
export function manifestEdit(root: string, { needs }: Instance): { edits: Edit[]; added: string[] } {
  const file = "package.json";
  if (!existsSync(join(root, file))) {
    const packages = addNeeds({}, needs).join(", ");
    if (packages === "") return { edits: [], added: [] };
    throw new UserError(`This needs ${packages}, but ${root} has no ${file}. Run "npm init -y" there, then add again.`);
  }
  const { manifest, source } = readManifest(root);
  const before = JSON.stringify(manifest);
  const added = addNeeds(manifest, needs);
  return {
    edits: JSON.stringify(manifest) === before ? [] : [{ file, text: formatManifest(manifest, source) }],
    added,
  };
}
