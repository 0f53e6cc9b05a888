import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Plugin } from "esbuild";
import { shownPath } from "../../support/paths.ts";
import type { Compilation } from "../compilation.ts";

/** A path that starts with "/" is from the project's root or, as in Vite, from the page's folder or its `public/`. */
export function rootedFile({ project, page }: Compilation, path: string): string | undefined {
  const folder = dirname(page.file);
  return [project.root, folder, join(folder, "public")].map((base) => join(base, path)).find(existsSync);
}

/** Resolves such paths the same way in scripts and stylesheets as in the HTML. */
export function rootedPaths(current: () => Compilation): Plugin {
  return {
    name: "rooted-paths",
    setup(build): void {
      build.onResolve({ filter: /^\/[^/]/ }, ({ path, kind, importer, resolveDir }) => {
        const name = path.replace(/[?#].*/, "");
        const file = existsSync(path) || existsSync(name) ? undefined : rootedFile(current(), name);
        if (!file) return undefined;
        // As a relative path, it passes the guard like any other.
        return build.resolve(`./${shownPath(resolveDir, file)}${path.slice(name.length)}`, {
          kind,
          importer,
          resolveDir,
        });
      });
    },
  };
}
