import { nodeServerOptions } from "../../../compiler/server-options.ts";
import { distPath } from "../../../support/package.ts";
import type { Target } from "./target.ts";

export const nodeTarget: Target = {
  recipe: ({ root }) => ({
    main: 'import { start } from "./node.js"; import widgets from "mcp-app:widgets"; await start({ widgets, load: () => import("mcp-app:entry") });',
    options: nodeServerOptions(root, "import.meta.url"),
    sdkShims: distPath("server/sdk-shims.js"),
  }),
  files: ({ code }) => ({ "server.mjs": code }),
  next: () => "Run it with: node dist/server.mjs (set PORT and HOST, or add --stdio)",
};
