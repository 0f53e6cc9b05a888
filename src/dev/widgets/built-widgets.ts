import { Libraries } from "../../compiler/bundle/libraries.ts";
import type { CompiledWidget } from "../../compiler/widget-compiler.ts";
import type { Project } from "../../project/project.ts";

export interface BuiltWidget extends CompiledWidget {
  /** The HTML that dev had compiled from the same sources. */
  liveHtml: string;
}

/** Compiles the widgets as a build would, so that commands check the same code whether dev is running or not. */
export async function buildWidgets(
  project: Project,
  widgets: { file: string; parts: string[] }[],
): Promise<BuiltWidget[]> {
  const { WidgetCompiler } = await import("../../compiler/widget-compiler.ts");
  const libraries = new Libraries(project.root, "production");
  return Promise.all(
    widgets.map(async ({ file, parts }) => {
      const compiler = new WidgetCompiler(project, "production", libraries);
      return { ...(await compiler.compile(file).finally(() => compiler.dispose())), liveHtml: parts.join("") };
    }),
  );
}
