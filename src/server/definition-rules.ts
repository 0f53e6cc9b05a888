import { widgetUri } from "../spec/constants.ts";
import type { Finding } from "../spec/finding.ts";
import { RESOURCE_UI_KEYS } from "../spec/resource-rules.ts";
import { about, isRecord, type Mistake, unknownKeys } from "../spec/shape.ts";
import { suggest } from "../spec/suggest.ts";
import { toolKeyMistakes } from "../spec/tool-rules.ts";
import { duplicates } from "../spec/validate.ts";
import type { AppDefinition, WidgetOptions } from "./app-definition.ts";
import type { AnyTool } from "./define-tool.ts";
import { SetupError } from "./setup-error.ts";

const keys = (text: string): string[] => text.split(" ");
const APP_KEYS = keys(
  "name version title description icons websiteUrl instructions tools widgets listWidgets serverOptions setup",
);
const TOOL_KEYS = keys(
  "name title description inputSchema outputSchema annotations icons widget visibility entrypoints mirror _meta handler",
);
const WIDGET_KEYS = [...RESOURCE_UI_KEYS, ...keys("title description html _meta")];
const ANNOTATION_KEYS = keys("title readOnlyHint destructiveHint idempotentHint openWorldHint");

/** Throws on what would keep the app from serving at all. */
export function assertServable({ name, version, tools = [], widgets = {} }: AppDefinition): void {
  if (typeof name !== "string" || typeof version !== "string") {
    throw new SetupError('defineApp needs a name and a version, such as name: "contacts", version: "1.0.0".');
  }
  if (!Array.isArray(tools)) throw new SetupError("tools in defineApp must be a list, such as tools: [pickContact].");
  const broken = tools.findIndex((tool) => typeof tool?.name !== "string" || typeof tool.handler !== "function");
  if (broken >= 0)
    throw new SetupError(`tools[${broken}] in defineApp is not a tool. Give it a name and a handler, with defineTool.`);
  if (!isRecord(widgets) || !Object.values(widgets).every(isRecord)) {
    throw new SetupError(
      "widgets in defineApp must hold settings by name, such as widgets: { picker: { prefersBorder: true } }.",
    );
  }
}

function* toolMistakes(tool: AnyTool): Generator<Mistake> {
  yield* toolKeyMistakes(tool, TOOL_KEYS, "defineTool");
  yield* unknownKeys(tool.annotations ?? {}, ANNOTATION_KEYS, "annotations");
}

function* widgetMistakes(name: string, options: WidgetOptions, files: string[]): Generator<Mistake> {
  yield* unknownKeys(options, WIDGET_KEYS, `widgets.${name}`);
  if (!options.html && !files.includes(name)) {
    yield {
      rule: "missing-widget",
      cause: `widgets.${name} in defineApp names no file in the widget folder.`,
      fix: suggest(name, files),
    };
  }
}

/** The mistakes in a `defineApp` call that never reach the wire. */
export function validateDefinition(definition: AppDefinition, widgetFiles: string[]): Finding[] {
  const { name, tools = [], widgets = {} } = definition;
  return [
    ...about("app", name, unknownKeys(definition, APP_KEYS, "defineApp")),
    ...duplicates(
      "tool",
      tools.map((tool) => tool.name),
    ),
    ...tools.flatMap((tool) => about("tool", tool.name, toolMistakes(tool))),
    ...Object.entries(widgets).flatMap(([key, options]) =>
      about("resource", widgetUri(key), widgetMistakes(key, options, widgetFiles)),
    ),
  ];
}
