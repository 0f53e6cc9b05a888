import { createRuntime, type Runtime } from "./runtime.ts";
import type { Report } from "./runtime-event.ts";
import { assertSafe } from "./safety-rules.ts";
import { type EmbeddedWidgets, embeddedWidgets, provideWidgets } from "./widget-source.ts";

export interface BuiltApp {
  widgets: EmbeddedWidgets;
  /** Imports the user's entry. That must wait until stdout is safe and the widgets are in place. */
  load(): Promise<{ default?: unknown }>;
}

export async function loadBuiltApp(built: BuiltApp, report: Report): Promise<Runtime> {
  const widgets = embeddedWidgets(built.widgets);
  provideWidgets(widgets);
  const runtime = createRuntime({ app: (await built.load()).default, widgets, report });
  assertSafe(runtime.definition, widgets.names());
  return runtime;
}
