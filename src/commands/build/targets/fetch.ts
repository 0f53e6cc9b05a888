import { builtinModules } from "node:module";
import { fileURLToPath } from "node:url";
import type { Plugin } from "esbuild";
import { PLACE_OPTIONS } from "../../../compiler/server/module-places.ts";
import { FILES_FOLDER } from "../../../protocol/served-files.ts";
import { UserError } from "../../../support/user-error.ts";
import { NATIVE } from "../contents/unbundlable.ts";
import type { Target } from "./target.ts";

const BUILT_IN = new RegExp(`^(node:.+|${builtinModules.join("|")})$`);

function typesOf(exports: string[]): string {
  const others = exports.map((name) => `export { other as ${name} };\n`);
  return `declare const app: { fetch(request: Request, context?: any): Promise<Response> };
export default app;
${others.length > 0 ? "declare const other: any;\n" : ""}${others.join("")}`;
}

/** An edge platform installs nothing, so all is bundled. Starting the build shows whether that works. */
function refuseNative(unbundlable: Map<string, string>): Map<string, string> {
  const [name] = [...unbundlable].find(([, reason]) => reason === NATIVE) ?? [];
  if (!name) return new Map();
  throw new UserError(
    `${name} loads a native module, which edge platforms cannot run. Use --target node. To mount this build in an app on Node, add external: ["${name}"] to mcp-app.config.ts.`,
  );
}

/** Keeps Node's modules external, as `node:NAME`. Edge platforms have no `require`, so it becomes an import. */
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
    main: `import { exportsOf, refuseToRun, start } from "./fetch.js";
      refuseToRun(import.meta.filename);
      export default await start(built);
      const exported = await exportsOf(built);`,
    options: {
      ...PLACE_OPTIONS,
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
    leaveOut: refuseNative,
  }),
  extras: ({ bundle }) => ({ "server.d.mts": typesOf(bundle.exports) }),
  next({ bundle, files, served }) {
    const fromNode = bundle.imports.filter((name) => name.startsWith("node:"));
    const flag =
      fromNode.length > 0 ? `\nIt imports ${fromNode.join(", ")}: on Cloudflare, turn on nodejs_compat.` : "";
    const hasFiles = Object.keys(files).some((name) => name !== "package.json" && !name.startsWith(`${FILES_FOLDER}/`));
    const statics =
      served.size > 0
        ? `\nOn Cloudflare or Vercel, publish dist/${FILES_FOLDER} as static files: see "Large files" in docs/deploy.md.`
        : "";
    const disk = hasFiles ? "\nIt reads files from dist, which a Cloudflare Worker cannot do." : "";
    return `Its default export is { fetch }, for Cloudflare Workers, Deno, Bun, Vercel, Express or Hono. Set ALLOWED_HOSTS to its public name. It is no program: npm start needs the node target.${flag}${disk}${statics}`;
  },
};
