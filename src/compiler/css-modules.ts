import type { Plugin, PluginBuild } from "esbuild";

/** A plugin such as Tailwind's hands back every stylesheet as plain CSS, which would leave a module with no names. */
export function keepingCssModules(plugin: Plugin): Plugin {
  return {
    name: plugin.name,
    setup(build) {
      const onLoad: PluginBuild["onLoad"] = (options, load) =>
        build.onLoad(options, async (args) => {
          const loaded = await load(args);
          const isModule = args.namespace === "file" && args.path.endsWith(".module.css");
          return isModule && loaded?.loader === "css" ? { ...loaded, loader: "local-css" } : loaded;
        });
      return plugin.setup({ ...build, onLoad });
    },
  };
}
