import type { Plugin } from "esbuild";

/** What `mcp-app.config.ts` default-exports. Paths are relative to the project. */
export interface Config {
  /** The module that default-exports the app. Default: `src/server.ts`. */
  entry?: string;
  /** The folder of widgets. Default: `widgets`. */
  widgets?: string;
  /** esbuild plugins for widgets, such as a Svelte, Vue or Tailwind compiler. */
  plugins?: Plugin[];
  /** Packages that the build leaves as imports, such as native modules. */
  external?: string[];
  /** Rules of `mcp-app check` to turn off, by id. */
  rules?: Record<string, "off">;
}

export function defineConfig(config: Config): Config {
  return config;
}
