import type { Project } from "../../../project/project.ts";
import type { BundleRecipe, ServerBundle } from "../server-bundle.ts";

/** A place to deploy to: how to bundle for it, and the files to make of that bundle. */
export interface Target {
  recipe(project: Project): BundleRecipe;
  /** By file name in `dist`. */
  files(bundle: ServerBundle, project: Project): Record<string, string | Uint8Array>;
  /** What to do next, printed after the sizes. */
  next(bundle: ServerBundle): string;
}
