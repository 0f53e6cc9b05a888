import { nodeServerOptions } from "../../../compiler/server/server-options.ts";
import { distPath } from "../../../support/package.ts";
import type { Target } from "./target.ts";

export const nodeTarget: Target = {
  recipe: ({ root }) => ({
    main: 'import { start } from "./node.js"; const exported = await start(built, import.meta.url);',
    options: nodeServerOptions(root, "import.meta.url"),
    sdkShims: distPath("server/sdk-shims.js"),
    leaveOut: (unbundlable) => unbundlable,
  }),
  next: () => "Run it with: node dist/server.mjs (set PORT and HOST, or add --stdio)",
};
