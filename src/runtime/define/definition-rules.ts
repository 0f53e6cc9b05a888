import { about, type Finding, inSettings, type Mistake } from "../../diagnostics/finding.ts";
import { toolKeyMistakes } from "../../diagnostics/metadata/tool.ts";
import { duplicates } from "../../diagnostics/metadata/validate.ts";
import { unknownKeys } from "../../diagnostics/shape.ts";
import { closest, suggest } from "../../diagnostics/suggest.ts";
import { widgetUri } from "../../protocol/constants.ts";
import { SetupError } from "../setup-error.ts";
import type { AppDefinition, WidgetSettings } from "./app-definition.ts";
import type { AnyTool } from "./define-tool.ts";
import { ANNOTATION_KEYS, APP_KEYS, issuesOf, SERVABLE, TOOL_KEYS, WIDGET_KEYS } from "./definition-schema.ts";
import { isGuardLike, safetyFindings } from "./safety-rules.ts";

/** Keys that look like auth or limits are left to the safety rules. */
const withoutGuardKeys = (value: object): object =>
  Object.fromEntries(Object.entries(value).filter(([key]) => !isGuardLike(key)));

function incompleteTool(tool: AnyTool | undefined, index: number, lacking: string): string {
  const which = lacking === "name" ? `tools[${index}] in defineApp` : `The tool ${tool?.name}`;
  const otherKeys = Object.keys(tool ?? {}).filter((key) => key !== lacking);
  const typo = closest(lacking, otherKeys);
  const fix = typo ? `Did you mean "${lacking}" for "${typo}"?` : "Give it one, in defineTool.";
  return `${which} has no ${lacking}. ${fix}`;
}

/** Throws on what would keep the app from serving at all. */
export function assertServable(definition: AppDefinition): void {
  const [issue] = issuesOf(SERVABLE, definition);
  if (!issue) return;
  const [key, index, lacking = "name"] = issue.path;
  if (key === "tools" && typeof index === "number")
    throw new SetupError(incompleteTool(definition.tools?.[index], index, String(lacking)));
  throw new SetupError(
    `${issue.path.filter((part) => typeof part === "string").join(".")} in defineApp must be ${issue.message}.`,
  );
}

function* toolMistakes(tool: AnyTool): Generator<Mistake> {
  yield* toolKeyMistakes(withoutGuardKeys(tool), TOOL_KEYS, "defineTool");
  yield* unknownKeys(withoutGuardKeys(tool.annotations ?? {}), ANNOTATION_KEYS, "annotations");
}

function* widgetMistakes(name: string, options: WidgetSettings, files: string[]): Generator<Mistake> {
  yield* unknownKeys(withoutGuardKeys(options), WIDGET_KEYS, `widgets.${name}`);
  if (!options.html && !files.includes(name)) {
    yield {
      rule: "missing-widget",
      cause: `widgets.${name} in defineApp names no file in the widget folder.`,
      fix: suggest(name, files),
    };
  }
}

/** A webhook would otherwise first show this in production, by failing. */
function* routeMistakes({ auth, routes, publicRoutes }: AppDefinition): Generator<Mistake> {
  if (!routes || publicRoutes || (auth?.type ?? "none") === "none") return;
  yield {
    rule: "public-routes",
    severity: "warning",
    cause: "The app has auth, so every route needs a token.",
    fix: 'List those that need none in defineApp, as publicRoutes: ["/webhooks/*"], or write publicRoutes: [].',
  };
}

/** The mistakes in a `defineApp` call that never reach the wire. */
export function validateDefinition(definition: AppDefinition, widgetFiles: string[]): Finding[] {
  const { name, tools = [], widgets = {} } = definition;
  return [
    ...safetyFindings(definition, widgetFiles),
    ...about("app", name, unknownKeys(withoutGuardKeys(definition), APP_KEYS, "defineApp")),
    ...about("app", name, routeMistakes(definition)),
    ...duplicates(
      "tool",
      tools.map((tool) => tool.name),
    ),
    ...tools.flatMap((tool) => about("tool", tool.name, toolMistakes(tool))),
    ...Object.entries(widgets).flatMap(([key, options]) =>
      about("resource", widgetUri(key), inSettings(widgetMistakes(key, options, widgetFiles))),
    ),
  ];
}
