// The one place that decides whether a file is inlined or served.
import { readFileSync, statSync } from "node:fs";
import { parse } from "node:path";
import type { OnLoadArgs, Plugin } from "esbuild";
import { lookup } from "mrmime";
import type { Project } from "../../project/project.ts";
import { filesUrl } from "../../protocol/served-files.ts";
import { shortHash } from "../../support/hash.ts";
import { serverFileError } from "../bundle/server-guard.ts";
import { isAsset } from "./asset-types.ts";

/** In base64 and beside ext-apps, a larger file would take a widget past the 1 MiB that every host accepts. */
const MAX_INLINED_BYTES = 500_000;

export interface ServedFile {
  path: string;
  type: string;
}

/** By path. Every save of a widget asks again, and a film is slow to hash. */
const hashes = new Map<string, { stamp: string; hash: string }>();

function hashOf(path: string): string {
  const { size, ctimeMs } = statSync(path);
  const stamp = `${size} ${ctimeMs}`;
  const known = hashes.get(path);
  const hash = known?.stamp === stamp ? known.hash : shortHash(readFileSync(path));
  hashes.set(path, { stamp, hash });
  return hash;
}

/** It needs no escape in a URL, a script, a stylesheet or an attribute. */
function hashedName(path: string): string {
  const { name, ext } = parse(path);
  return `${name.replace(/[^\w-]+/g, "-")}.${hashOf(path)}${/^\.\w+$/.test(ext) ? ext.toLowerCase() : ""}`;
}

/** The files that one widget loads from the server. */
export class ServedFiles {
  readonly byName = new Map<string, ServedFile>();
  readonly #project: Project;

  constructor(project: Project) {
    this.#project = project;
  }

  /** The URL that a file is served under. Undefined if it is to be inlined, or refused. */
  urlOf(path: string): string | undefined {
    const { publicUrl } = this.#project;
    if (!publicUrl || statSync(path).size <= MAX_INLINED_BYTES) return undefined;
    if (serverFileError(this.#project, path)) return undefined;
    const name = hashedName(path);
    this.byName.set(name, { path, type: lookup(name) ?? "application/octet-stream" });
    return filesUrl(publicUrl) + name;
  }
}

function importsUrl({ path, suffix, with: attributes }: OnLoadArgs): boolean {
  // A stylesheet's URL is that of its compiled text.
  if (suffix === "?url") return !/\.css$/i.test(path);
  return isAsset(path) && !attributes.type && !/^\?(raw|inline)\b/.test(suffix);
}

/** Points scripts and stylesheets at served files. It goes before the guard, which refuses what is too large. */
export function servedFiles(project: Project, current: () => ServedFiles): Plugin {
  return {
    name: "served-files",
    setup(build): void {
      if (!project.publicUrl) return;
      build.onLoad({ filter: /./, namespace: "file" }, (args) => {
        const url = importsUrl(args) ? current().urlOf(args.path) : undefined;
        return url ? { contents: url, loader: "text" } : undefined;
      });
      build.onResolve({ filter: /./ }, async ({ path, kind, importer, resolveDir, pluginData }) => {
        if (kind !== "url-token" || pluginData === servedFiles) return undefined;
        const found = await build.resolve(path, { kind, importer, resolveDir, pluginData: servedFiles });
        const mayServe = found.namespace === "file" && !found.external && found.suffix !== "?inline";
        const url = mayServe ? current().urlOf(found.path) : undefined;
        return url ? { path: url + (/#.*/.exec(found.suffix)?.[0] ?? ""), external: true } : undefined;
      });
    },
  };
}
