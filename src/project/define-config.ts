import type { Plugin } from "esbuild";

/** What `mcp-app.config.ts` default-exports. Paths are relative to the project. */
export interface Config {
  /** The module that default-exports the app. Default: `src/server.ts`. */
  entry?: string;
  /** The folder of widgets. Default: `widgets`. */
  widgets?: string;
  /** esbuild plugins for widgets, such as a Svelte, Vue or Tailwind compiler. */
  plugins?: Plugin[];
  /** Packages that the build leaves to be installed, beyond those that it finds by itself. */
  external?: string[];
  /** Packages that the build bundles, though they seem to need their own files. */
  bundle?: string[];
  /** Packages that dev may load ahead of a save, as they do nothing as they load and need no other code to run first. */
  statelessPackages?: string[];
  /** Globs of files that the build puts in dist, beyond those named by `new URL("./file", import.meta.url)`. */
  include?: string[];
  /** Where the deployed server is reached. With it, widgets load files over 500 kB from there, in place of holding them. */
  publicUrl?: string;
  /** Rules of `mcp-app check` to turn off, by id: everywhere, or only for the widgets and tools that `off` names. */
  rules?: Record<string, "off" | { off: string[] }>;
  /** A server that runs by itself, in any language, in place of `entry`. Give `command`, `url` or both. */
  server?: {
    /** Where it answers MCP over HTTP. Without this, `command` speaks MCP on stdin and stdout. */
    url?: string;
    /** What starts it. A string is split into words, with quotes, and never runs in a shell. */
    command?: string | string[];
    /** Globs of the files whose saves restart `command`. */
    watch?: string[];
  };
  /** The widget that dev serves for a URI other than `ui://widgets/NAME.html`, by its name. */
  uris?: Record<string, string>;
  /** People to act as in dev, commands and tests, by name, to try an app's access rules. No build knows of them. */
  testUsers?: Record<string, { roles?: string[]; scopes?: string[]; claims?: Record<string, unknown> }>;
}

export function defineConfig(config: Config): Config {
  return config;
}
