import { existsSync } from "node:fs";
import type { BuildOptions } from "esbuild";
import type { Project } from "../../project/project.ts";
import { CompileError } from "../../support/esbuild.ts";
import { shownPath } from "../../support/paths.ts";
import { PLACE_OPTIONS } from "./module-places.ts";

export const OUR_SERVER = /^create-mcp-app\/server$/;
export const SDK_SERVER = /^@modelcontextprotocol\/server($|\/)/;

export function assertEntryExists({ root, entry }: Project): void {
  if (existsSync(entry)) return;
  throw new CompileError(
    `The server entry ${shownPath(root, entry)} doesn't exist. Create it, or correct "entry" in mcp-app.config.ts.`,
  );
}

/** What dev and the build have in common when they bundle a server for Node. `url` is code for where `require` starts from. */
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
    ...PLACE_OPTIONS,
    // CommonJS packages expect `require`, which an ES module lacks.
    banner: {
      js: `import { createRequire as __createRequire } from "node:module"; const require = __createRequire(${url}); ${PLACE_OPTIONS.banner.js}`,
    },
  } satisfies BuildOptions;
}
