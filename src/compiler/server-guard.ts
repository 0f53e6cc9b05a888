import { dirname, join } from "node:path";
import type { PartialMessage, Plugin } from "esbuild";
import type { Project } from "../project/project.ts";
import { isInPackage, isInside, shownPath } from "../support/paths.ts";

const SERVER_PACKAGES =
  /^(create-mcp-app\/server$|@modelcontextprotocol\/(server|node|express|sdk\/server|ext-apps\/server)($|\/))/;

function refusal({ root, entry }: Project, what: string): PartialMessage {
  const shared = shownPath(root, join(dirname(entry), "shared"));
  return {
    text: `A widget cannot import ${what}: it is server code, and would be published in the widget's HTML.`,
    notes: [
      { text: `For types, write "import type". Keep code that both sides run in ${shared}/ or in the widget folder.` },
    ],
  };
}

/** Server code is the entry and all in its folder, but for `shared/` and the widgets. */
export function serverCodeRefusal(project: Project, file: string): PartialMessage | undefined {
  const { root, entry, widgetFolder } = project;
  const folder = dirname(entry);
  const isOpen =
    folder === root ||
    isInPackage(shownPath(root, file)) ||
    [widgetFolder, join(folder, "shared")].some((open) => isInside(open, file));
  return file === entry || (isInside(folder, file) && !isOpen) ? refusal(project, shownPath(root, file)) : undefined;
}

export function serverGuard(project: Project): Plugin {
  const folder = dirname(project.entry).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return {
    name: "server-guard",
    setup(build): void {
      build.onResolve({ filter: SERVER_PACKAGES }, ({ path }) => ({ errors: [refusal(project, `"${path}"`)] }));
      build.onLoad({ filter: new RegExp(`^${folder}.*\\.([cm]?[jt]sx?|json)$`) }, ({ path }) => {
        const error = serverCodeRefusal(project, path);
        return error && { errors: [error] };
      });
    },
  };
}
