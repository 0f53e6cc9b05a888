import { type Instance, importPath } from "../templates/instance.ts";
import type { Needs } from "../templates/templates.ts";
import { importLine, SourceEditor } from "./source-editor.ts";
import { newlineOf } from "./source-layout.ts";

type Plugin = NonNullable<Needs["plugin"]>;

const keySource = (key: string): string => (/^[a-z]\w*$/i.test(key) ? key : JSON.stringify(key));

/** A JSON value as a person would write it in source. */
function valueSource(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(valueSource).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  return `{ ${Object.entries(value)
    .map(([key, item]) => `${keySource(key)}: ${valueSource(item)}`)
    .join(", ")} }`;
}

const widgetEntry = ({ widget, widgetOptions }: Instance): string =>
  `${keySource(widget)}: ${valueSource(widgetOptions)}`;
const toolsOption = ({ toolExports }: Instance): string => `tools: [${toolExports.join(", ")}]`;
const toolImport = (instance: Instance, entry: string): [string, string] => [
  `{ ${instance.toolExports.join(", ")} }`,
  importPath(entry, instance.toolFile),
];

/** The server's source with the instance's tools and widget in it. Throws `CannotEdit`. */
export function wireServer(source: string, instance: Instance, entry: string): string {
  const editor = new SourceEditor(source);
  const app = editor.defaultOptions("defineApp");
  const tools = editor.literal(app, "tools", "ArrayExpression");
  const widgets = editor.literal(app, "widgets", "ObjectExpression");
  editor.addImport(...toolImport(instance, entry));
  if (tools) editor.append(tools, instance.toolExports);
  if (widgets && !editor.hasKey(widgets, instance.widget)) editor.append(widgets, [widgetEntry(instance)]);
  editor.append(app, [
    ...(tools ? [] : [toolsOption(instance)]),
    ...(widgets ? [] : [`widgets: { ${widgetEntry(instance)} }`]),
  ]);
  return editor.toString();
}

/** What `wireServer` would add, for the user to add by hand. */
export function serverLines(instance: Instance, entry: string): string[] {
  return [
    importLine(...toolImport(instance, entry)),
    "",
    "// In defineApp({ … }), from create-mcp-app/server. A plain factory's registrations move to its setup(server).",
    `${toolsOption(instance)},`,
    `widgets: { ${widgetEntry(instance)} },`,
  ];
}

const importsOf = ({ name, from, uses = {} }: Plugin): [string, string][] => [[name, from], ...Object.entries(uses)];

/** The config's source with each plugin that it doesn't import yet. Throws `CannotEdit`. */
export function wirePlugins(source: string, plugins: Plugin[]): string {
  const editor = new SourceEditor(source);
  const missing = plugins.filter(({ from }) => !editor.imports(from));
  if (missing.length === 0) return source;
  const config = editor.defaultOptions("defineConfig");
  const list = editor.literal(config, "plugins", "ArrayExpression");
  const head = list?.elements[0];
  const calls: string[] = [];
  for (const [names, from] of missing.flatMap(importsOf)) editor.addImport(names, from);
  for (const plugin of missing) {
    const call = plugin.call.replaceAll("\n", newlineOf(source));
    if (plugin.first && head) editor.insertBefore(head, call);
    else calls.push(call);
  }
  editor.append(list ?? config, list ? calls : [`plugins: [${calls.join(", ")}]`]);
  return editor.toString();
}

export function pluginLines(plugins: Plugin[]): string[] {
  return [
    ...plugins.flatMap(importsOf).map(([names, from]) => importLine(names, from)),
    "",
    "// In defineConfig({ … }):",
    `plugins: [${plugins.map(({ call }) => call).join(", ")}],`,
  ];
}
