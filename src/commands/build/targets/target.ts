import type { Project } from "../../../project/project.ts";
import type { OutputFiles } from "../output.ts";
import type { BundleRecipe, ServerBundle } from "../server-bundle.ts";

/** A place to deploy to: how to bundle for it, and the files to make of that bundle. */
export interface Target {
  recipe(project: Project): BundleRecipe;
  /** By file name in `dist`. */
  files(bundle: ServerBundle, project: Project): OutputFiles;
  /** What to do next, printed after the sizes. */
  next(bundle: ServerBundle): string;
}
