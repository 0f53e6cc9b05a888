import { existsSync } from "node:fs";
import { join } from "node:path";
import { distPath } from "../../support/package.ts";
import { foldersUpFrom } from "../../support/paths.ts";

/** A project that is run with npx has no copy of this package, so its widgets import the one that is running. */
export function ownPackageAliases(root: string): Record<string, string> {
  const isInstalled = foldersUpFrom(root).some((folder) => existsSync(join(folder, "node_modules/create-mcp-app")));
  if (isInstalled) return {};
  return {
    "create-mcp-app/widget": distPath("widget/index.js"),
    "create-mcp-app/react": distPath("widget/react.js"),
    "create-mcp-app/lite": distPath("widget/lite.js"),
    "create-mcp-app/lite/react": distPath("widget/lite-react.js"),
    "create-mcp-app/openai": distPath("widget/openai.js"),
  };
}
