import { SetupError } from "../setup-error.ts";
import { type EmbeddedWidgets, embeddedWidgets, provideWidgets } from "../widget-source.ts";
import { logEvent } from "./log.ts";
import { claimStdout } from "./stdout.ts";

export interface BuiltApp {
  widgets: EmbeddedWidgets;
  /** Imports the user's entry. That must wait until stdout is safe and the widgets are in place. */
  load(): Promise<{ default?: unknown }>;
}

/** The main function of `dist/server.mjs`. */
export async function start(built: BuiltApp): Promise<void> {
  try {
    const output = process.argv.includes("--stdio") ? await claimStdout() : undefined;
    const widgets = embeddedWidgets(built.widgets);
    provideWidgets(widgets);
    const { createRuntime } = await import("../runtime.ts");
    const runtime = createRuntime({ app: (await built.load()).default, widgets, report: logEvent });
    if (output) await (await import("./stdio.ts")).serveOverStdio(runtime, output);
    else await (await import("./http.ts")).serveOverHttp(runtime);
  } catch (error) {
    console.error(error instanceof SetupError ? error.message : error);
    process.exit(1);
  }
}
