import { build } from "esbuild";
import { repoRoot } from "../support/project.js";

/** The two runtimes, which one suite holds to the same behaviour. `importApp` defines `App`. */
export const RUNTIMES = [
  {
    name: "official",
    entry: "create-mcp-app/widget",
    hooks: "create-mcp-app/react",
    importApp: 'import { App } from "@modelcontextprotocol/ext-apps";',
  },
  {
    name: "lite",
    entry: "create-mcp-app/lite",
    hooks: "create-mcp-app/lite/react",
    importApp: 'import { LiteApp as App } from "create-mcp-app/lite";',
  },
];

/** A widget document that runs this module, built against the package as it ships. */
export async function widgetRunning(contents, body = "") {
  const { outputFiles } = await build({
    stdin: { contents, loader: "jsx", resolveDir: repoRoot },
    bundle: true,
    write: false,
    format: "esm",
    jsx: "automatic",
    minify: true,
    tsconfigRaw: {},
    define: { "process.env.NODE_ENV": '"development"' },
  });
  return `<!doctype html><html lang="en"><meta charset="utf-8"><title>Test</title>
<body><p id="root">Test</p>${body}<script type="module">${outputFiles[0].text}</script></body></html>`;
}

/** A result as our runtime sends it: prose first, and the data again as a last block. */
export function resultWith(data, rest) {
  const content = ["Prose.", JSON.stringify(data)].map((text) => ({ type: "text", text }));
  return { content, structuredContent: data, ...rest };
}
