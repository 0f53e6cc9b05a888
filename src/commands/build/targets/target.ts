import type { ServedFile } from "../../../compiler/assets/served-files.ts";
import type { Project } from "../../../project/project.ts";
import type { Contents } from "../contents/contents.ts";
import type { OutputFiles } from "../output.ts";
import type { BundleRecipe, ServerBundle } from "../server-bundle.ts";

/** A server, with all that it needs. */
export interface Deployable extends Contents {
  bundle: ServerBundle;
  /** The widgets' large files, by name. They are among `files` too. */
  served: Map<string, ServedFile>;
}

/** A place to deploy to: how to bundle for it, and what else to make of that bundle. */
export interface Target {
  recipe(project: Project): BundleRecipe;
  /** What it adds to `dist`, by file name. */
  extras?(deployable: Deployable, project: Project): OutputFiles;
  /** What to do next, printed after the sizes. */
  next(deployable: Deployable): string;
}
