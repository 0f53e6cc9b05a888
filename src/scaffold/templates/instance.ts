import { posix } from "node:path";
import { camelCase, kebabCase, snakeCase } from "./names.ts";
import { type Files, type Needs, readTemplate, readTemplateJson, type Starter, starterFiles } from "./templates.ts";

/** Where a project keeps things, relative to its root and with forward slashes. */
export interface Layout {
  entry: string;
  widgets: string;
}

export const DEFAULT_LAYOUT: Layout = { entry: "src/server.ts", widgets: "widgets" };

/** A starter made ready for one project. */
export interface Instance {
  files: Files;
  /** Files that all widgets use. A project that has one keeps its own. */
  sharedFiles: Files;
  needs: Needs[];
  /** The name of the tool that opens the widget. */
  tool: string;
  /** The tools that only the widget calls. */
  helperTools: string[];
  toolFile: string;
  toolExports: string[];
  widget: string;
  widgetOptions: Record<string, unknown>;
}

export interface InstanceOptions {
  /** In kebab-case. Left out, the starter keeps its own names. */
  name?: string;
  layout?: Layout;
  tailwind?: boolean;
  /** The starter's top folders to leave out. */
  without?: ("src" | "scenarios" | "test")[];
}

/** Swaps each spelling of the starter's names, in one pass so that no new name is taken for an old one. */
function renamer({ tools, widget }: Starter, name: string): (text: string) => string {
  const swaps = new Map([
    [kebabCase(tools[0]), name],
    [`widget: "${widget}"`, `widget: "${name}"`],
    [`name: "${widget}"`, `name: "${name}"`],
    [`exclusive: "${widget}"`, `exclusive: "${name}"`],
    [`src="./${widget}.ts"`, `src="./${name}.ts"`],
    [`widgets/${widget}`, `widgets/${name}`],
  ]);
  for (const tool of tools) {
    const renamed = snakeCase(name) + tool.slice(tools[0].length);
    // The suffix keeps a name such as "delete" or "contact" clear of keywords and of the starter's own variables.
    swaps.set(tool, renamed).set(camelCase(tool), `${camelCase(renamed)}Tool`);
  }
  const pattern = new RegExp([...swaps.keys()].sort((a, b) => b.length - a.length).join("|"), "g");
  return (text) => text.replace(pattern, (found) => swaps.get(found) ?? found);
}

export function importPath(fromFile: string, toFile: string): string {
  const path = posix.relative(posix.dirname(fromFile), toFile);
  return path.startsWith("../") ? path : `./${path}`;
}

function place(file: string, { entry, widgets }: Layout): string {
  const [top = "", ...rest] = file.split("/");
  return posix.join({ src: posix.dirname(entry), widgets }[top] ?? top, ...rest);
}

function linkTailwind(html: string): string {
  return html.replace(/^.*<link .*_theme\.css.*\n/m, (link) => link.replace("_theme", "_tailwind") + link);
}

/** A server in another language has no tools to import types from. */
function withoutToolTypes(text: string): string {
  const [typeImport, names = ""] = /^\/\/ .*\nimport type \{ (.*) \} from ".*src\/tools\/.*";$/m.exec(text) ?? [];
  if (!typeImport) return text;
  const declarations = names.split(", ").map((name) => `declare const ${name}: any;`);
  return `// @ts-nocheck: the server's tools have no types here.\n${text.replace(typeImport, ["", ...declarations].join("\n"))}`;
}

export function instantiate(starter: Starter, options: InstanceOptions): Instance {
  const { name, layout = DEFAULT_LAYOUT, tailwind, without = [] } = options;
  const rename = name ? renamer(starter, name) : (text: string): string => text;
  const toolFile = place(rename(`src/tools/${kebabCase(starter.tools[0])}.ts`), layout);
  const files: Files = new Map();
  for (const [source, template] of starterFiles(starter)) {
    if (without.some((folder) => source.startsWith(`${folder}/`))) continue;
    const file = place(rename(source), layout);
    const text = without.includes("src")
      ? withoutToolTypes(rename(template))
      : rename(template).replace(/"(\.\.\/)+src\/tools\/.*?"/g, () => JSON.stringify(importPath(file, toolFile)));
    files.set(file, tailwind && file.endsWith(".html") ? linkTailwind(text) : text);
  }
  const shared = [...readTemplate("shared"), ...(tailwind ? readTemplate("tailwind", "widgets") : [])];
  // A project that adopted this tool may lack what the base template has.
  const toolNeeds = { dependencies: readTemplateJson<Needs>("base", "package.json").dependencies };
  return {
    files,
    sharedFiles: new Map(shared.map(([file, text]) => [place(file, layout), text])),
    needs: [
      ...(without.includes("src") ? [] : [toolNeeds]),
      starter,
      ...(tailwind ? [readTemplateJson<Needs>("tailwind", "needs.json")] : []),
    ],
    tool: rename(starter.tools[0]),
    helperTools: starter.tools.slice(1).map(rename),
    toolFile,
    toolExports: starter.tools.map((tool) => rename(camelCase(tool))),
    widget: name ?? starter.widget,
    widgetOptions: starter.widgetOptions,
  };
}
