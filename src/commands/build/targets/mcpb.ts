import { readFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { UserError } from "../../../support/user-error.ts";
import { ENTRY_POINT, mcpbManifest } from "./mcpb-manifest.ts";
import { nodeTarget } from "./node.ts";
import type { Target } from "./target.ts";

/** Fixed, so that the same sources give the same bytes. A zip holds local time. */
const FILE_TIME = new Date(2000, 0, 1);

export const mcpbTarget: Target = {
  recipe(project) {
    if (project.external.length === 0) return nodeTarget.recipe(project);
    throw new UserError(
      `A desktop bundle must hold all that it needs, but mcp-app.config.ts leaves out ${project.external.join(", ")}. Empty its "external", or use --target node.`,
    );
  },
  files({ code }, { root }) {
    const manifest = mcpbManifest(root);
    const contents = {
      "manifest.json": Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`),
      [ENTRY_POINT]: Buffer.from(code),
      ...(manifest.icon && { [manifest.icon]: readFileSync(join(root, manifest.icon)) }),
    };
    const fileName = manifest.name.replace(/[^\p{L}\p{N}_-]+/gu, "-");
    return { "server.mjs": code, [`${fileName}.mcpb`]: zipSync(contents, { mtime: FILE_TIME }) };
  },
  next: () => "Open the .mcpb file with Claude Desktop to install it.",
};
