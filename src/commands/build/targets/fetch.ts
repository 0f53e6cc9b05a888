import { builtinModules } from "node:module";
import { fileURLToPath } from "node:url";
import type { Plugin } from "esbuild";
import type { Target } from "./target.ts";

const BUILT_IN = new RegExp(`^(node:.+|${builtinModules.join("|")})$`);

const TYPES = `declare const app: { fetch(request: Request, context?: any): Promise<Response> };
export default app;
`;

/** Leaves Node's modules to the platform, by the names that all know. None has `require`, so that becomes an import. */
const builtIns: Plugin = {
  name: "node-built-ins",
  setup(build): void {
    build.onResolve({ filter: BUILT_IN }, ({ path, kind }) => ({
      path: path.replace(/^(node:)?/, "node:"),
      ...(kind === "require-call" ? { namespace: "required" } : { external: true }),
    }));
    build.onLoad({ filter: /./, namespace: "required" }, ({ path }) => ({
      contents: `import builtIn from ${JSON.stringify(path)}; module.exports = builtIn;`,
    }));
  },
};

export const fetchTarget: Target = {
  recipe: ({ root }) => ({
    main: 'import { start } from "./fetch.js"; import widgets from "mcp-app:widgets"; export default await start({ widgets, load: () => import("mcp-app:entry") });',
    options: {
      absWorkingDir: root,
      bundle: true,
      logLevel: "silent",
      platform: "neutral",
      target: "es2023",
      format: "esm",
      mainFields: ["module", "main"],
      conditions: ["worker"],
      external: ["cloudflare:*"],
      plugins: [builtIns],
    },
    // Its validator needs no eval, which Workers forbid.
    sdkShims: fileURLToPath(new URL("shimsWorkerd.mjs", import.meta.resolve("@modelcontextprotocol/server"))),
  }),
  files: ({ code }) => ({ "server.mjs": code, "server.d.mts": TYPES }),
  next({ imports }) {
    const fromNode = imports.filter((name) => name.startsWith("node:"));
    const flag =
      fromNode.length > 0 ? `\nIt imports ${fromNode.join(", ")}: on Cloudflare, turn on nodejs_compat.` : "";
    return `Its default export is { fetch }, for Cloudflare Workers, Deno, Bun, Vercel, Express or Hono. Set ALLOWED_HOSTS to its public name. It is no program: npm start needs the node target.${flag}`;
  },
};
