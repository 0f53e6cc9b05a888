import { widgetUri } from "../rules/constants.ts";
import { about, type Finding, type Mistake } from "../rules/finding.ts";
import { isRecord, unknownKeys } from "../rules/shape.ts";
import { closest, suggest } from "../rules/suggest.ts";
import { toolKeyMistakes } from "../rules/tool-rules.ts";
import { duplicates } from "../rules/validate.ts";
import type { AppDefinition, WidgetOptions } from "./app-definition.ts";
import type { AnyTool } from "./define-tool.ts";
import { ANNOTATION_KEYS, APP_KEYS, TOOL_KEYS, WIDGET_KEYS } from "./definition-keys.ts";
import { isGuardLike, safetyFindings } from "./safety-rules.ts";
import { SetupError } from "./setup-error.ts";

/** Keys that look like auth or limits are left to the safety rules. */
const harmless = (value: object): object =>
  Object.fromEntries(Object.entries(value).filter(([key]) => !isGuardLike(key)));

/** Throws on what would keep the app from serving at all. */
export function assertServable({ name, version, tools = [], widgets = {} }: AppDefinition): void {
  if (typeof name !== "string" || typeof version !== "string") {
    throw new SetupError('defineApp needs a name and a version, such as name: "contacts", version: "1.0.0".');
  }
  if (!Array.isArray(tools)) throw new SetupError("tools in defineApp must be a list, such as tools: [pickContact].");
  for (const [index, tool] of tools.entries()) {
    const lacking =
      typeof tool?.name !== "string" ? "name" : typeof tool.handler !== "function" ? "handler" : undefined;
    if (!lacking) continue;
    const slip = closest(
      lacking,
      Object.keys(tool ?? {}).filter((key) => key !== lacking),
    );
    const which = lacking === "name" ? `tools[${index}] in defineApp` : `The tool ${tool.name}`;
    throw new SetupError(
      `${which} has no ${lacking}. ${slip ? `Did you mean "${lacking}" for "${slip}"?` : "Give it one, in defineTool."}`,
    );
  }
  if (!isRecord(widgets) || !Object.values(widgets).every(isRecord)) {
    throw new SetupError(
      "widgets in defineApp must hold settings by name, such as widgets: { picker: { prefersBorder: true } }.",
    );
  }
}

function* toolMistakes(tool: AnyTool): Generator<Mistake> {
  yield* toolKeyMistakes(harmless(tool), TOOL_KEYS, "defineTool");
  yield* unknownKeys(harmless(tool.annotations ?? {}), ANNOTATION_KEYS, "annotations");
}

function* widgetMistakes(name: string, options: WidgetOptions, files: string[]): Generator<Mistake> {
  yield* unknownKeys(harmless(options), WIDGET_KEYS, `widgets.${name}`);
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
    ...safetyFindings(definition, widgetFiles),
    ...about("app", name, unknownKeys(harmless(definition), APP_KEYS, "defineApp")),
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
