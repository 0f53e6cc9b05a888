import { existsSync } from "node:fs";
import { join } from "node:path";
import { APP_MIME_TYPE, widgetUri } from "../../protocol/constants.ts";
import { shownPath } from "../../support/paths.ts";
import type { Instance } from "../templates/instance.ts";
import { snakeCase } from "../templates/names.ts";
import { type Starter, toolSourcePath } from "../templates/templates.ts";

/** The Python starter's module, which has `add_widget`. */
const PYTHON_HELPER = "widget_files.py";

function pythonValue(value: unknown): string {
  if (typeof value !== "boolean") return JSON.stringify(value);
  return value ? "True" : "False";
}

function pythonLines({ widget, widgetOptions, tool, helperTools }: Instance): string[] {
  const variable = `${snakeCase(widget)}_widget`;
  const options = Object.entries(widgetOptions).map(([key, value]) => `${key}=${pythonValue(value)}`);
  // The suffix keeps a name such as "import" clear of Python's keywords.
  const definition = (name: string, ui: string): string[] => [
    "",
    `@mcp.tool(name="${name}", meta={"ui": {${ui}}})`,
    `def ${name}_tool() -> CallToolResult: ...`,
  ];
  return [
    `${variable} = add_widget(mcp, "${widget}", ${options.join(", ")})`,
    ...definition(tool, `"resourceUri": ${variable}`),
    ...helperTools.flatMap((name) => definition(name, '"visibility": ["app"]')),
  ];
}

function protocolLines({ widget, tool, helperTools }: Instance): string[] {
  const uri = widgetUri(widget);
  return [
    `The tool ${tool}, with _meta: { "ui": { "resourceUri": "${uri}" } }`,
    ...helperTools.map((name) => `The tool ${name}, with _meta: { "ui": { "visibility": ["app"] } }`),
    `For production, the resource ${uri}, of type ${APP_MIME_TYPE}, from dist/widgets/${widget}.html`,
  ];
}

/** What a server that runs by itself must add, to show a starter's widget. */
export function foreignServerAdvice(root: string, starter: Starter, instance: Instance): string {
  const lines = existsSync(join(root, PYTHON_HELPER)) ? pythonLines(instance) : protocolLines(instance);
  return [
    `Added the widget ${instance.widget}. Now add this to your server:`,
    "",
    ...lines.map((line) => `  ${line}`.trimEnd()),
    "",
    `For the arguments and results that the widget expects, see ${shownPath(root, toolSourcePath(starter))}.`,
  ].join("\n");
}
