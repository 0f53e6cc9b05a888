import { Libraries } from "../compiler/libraries.ts";
import { WidgetCompiler } from "../compiler/widget-compiler.ts";
import type { Project } from "../project/project.ts";
import { findWidgets } from "../project/widget-files.ts";
import { shortHash } from "../support/hash.ts";
import type { WidgetDocument } from "../worker/worker-process.ts";

export function compileWidgets(project: Project): Promise<WidgetDocument[]> {
  const libraries = new Libraries(project.root, "production");
  return Promise.all(
    [...findWidgets(project)].map(async ([name, file]) => {
      const compiler = new WidgetCompiler(project, "production", libraries);
      const { parts } = await compiler.compile(file).finally(() => compiler.dispose());
      return { name, parts };
    }),
  );
}

/** A module that default-exports the widgets. A part that several share, such as ext-apps, stands in it once. */
export function widgetsModule(widgets: WidgetDocument[]): string {
  const texts = [...new Set(widgets.flatMap(({ parts }) => parts))];
  const entries = widgets.map(({ name, parts }) => {
    const references = parts.map((part) => `texts[${texts.indexOf(part)}]`);
    return `[${JSON.stringify(name)}]: { hash: "${shortHash(parts.join(""))}", parts: [${references.join(", ")}] }`;
  });
  return `const texts = ${JSON.stringify(texts)};\nexport default { ${entries.join(", ")} };`;
}
