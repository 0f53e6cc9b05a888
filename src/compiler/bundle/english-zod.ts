import { join } from "node:path";
import type { Plugin } from "esbuild";

/** `z.locales` would drag every language into a bundle. They stay available from "zod/locales". */
export const englishZod: Plugin = {
  name: "english-zod",
  setup(build): void {
    build.onResolve({ filter: /^\.\.\/locales\/index\.js$/ }, ({ resolveDir }) =>
      /[\\/]zod[\\/]v4[\\/]/.test(resolveDir)
        ? { path: join(resolveDir, "../locales"), namespace: "english" }
        : undefined,
    );
    build.onLoad({ filter: /./, namespace: "english" }, ({ path }) => ({
      contents: 'export { default as en } from "./en.js";',
      resolveDir: path,
    }));
  },
};
