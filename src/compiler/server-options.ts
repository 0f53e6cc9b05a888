import { existsSync } from "node:fs";
import type { BuildOptions } from "esbuild";
import type { Project } from "../project/project.ts";
import { CompileError } from "../support/esbuild.ts";
import { shownPath } from "../support/paths.ts";

export const OUR_SERVER = /^create-mcp-app\/server$/;
export const SDK_SERVER = /^@modelcontextprotocol\/server($|\/)/;

export function assertEntryExists({ root, entry }: Project): void {
  if (existsSync(entry)) return;
  throw new CompileError(
    `The server entry ${shownPath(root, entry)} doesn't exist. Create it, or correct "entry" in mcp-app.config.ts.`,
  );
}

/** What dev and the build have in common when they bundle a server for Node. `url` is code for the module's own URL. */
export function nodeServerOptions(root: string, url: string) {
  return {
    absWorkingDir: root,
    bundle: true,
    write: false,
    metafile: true,
    logLevel: "silent",
    platform: "node",
    target: "node20.19",
    format: "esm",
    // CommonJS packages expect these three, which an ES module lacks.
    banner: {
      js: [
        'import { createRequire as __createRequire } from "node:module";',
        'import { fileURLToPath as __toPath } from "node:url";',
        'import { dirname as __folderOf } from "node:path";',
        `const require = __createRequire(${url}), __ownFile = __toPath(${url}), __ownFolder = __folderOf(__ownFile);`,
      ].join(" "),
    },
    define: { __filename: "__ownFile", __dirname: "__ownFolder" },
  } satisfies BuildOptions;
}
