import type { OnLoadArgs, OnLoadResult, Plugin, PluginBuild } from "esbuild";

export type Transform = (
  loaded: OnLoadResult,
  args: OnLoadArgs,
  build: PluginBuild,
) => OnLoadResult | Promise<OnLoadResult>;

/** esbuild lets only one plugin load a file. This is how to change what another has loaded. */
export function afterLoad(plugin: Plugin, transform: Transform): Plugin {
  return {
    name: plugin.name,
    setup(build) {
      const onLoad: PluginBuild["onLoad"] = (options, load) =>
        build.onLoad(options, async (args) => {
          const loaded = await load(args);
          return loaded && transform(loaded, args, build);
        });
      return plugin.setup({ ...build, onLoad });
    },
  };
}

/** A plugin such as Tailwind's hands back every stylesheet as plain CSS, which would leave a module with no names. */
export function preserveCssModules(plugin: Plugin): Plugin {
  return afterLoad(plugin, (loaded, { namespace, path }) => {
    const isModule = namespace === "file" && path.endsWith(".module.css");
    return isModule && loaded.loader === "css" ? { ...loaded, loader: "local-css" } : loaded;
  });
}
