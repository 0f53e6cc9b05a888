import { assertEntryExists } from "../../compiler/server/server-options.ts";
import type { Project } from "../../project/project.ts";
import { gatherContents } from "./contents/contents.ts";
import { findDataFiles } from "./contents/data-files.ts";
import { readOwnCode } from "./contents/own-code.ts";
import { allInOrder } from "./in-order.ts";
import { prove } from "./proof.ts";
import { ProvingGround } from "./proving-ground.ts";
import { contentLines, warnings } from "./report.ts";
import { type BundleRequest, bundleServer, SERVER_FILE } from "./server-bundle.ts";
import { writeServer } from "./server-output.ts";
import { sizeLine, widgetSizeLine } from "./sizes.ts";
import type { Target } from "./targets/target.ts";
import { compileWidgets, servedBy, servedOutput } from "./widgets.ts";

export interface ServerOptions {
  validate: boolean;
  sourcemap?: boolean;
}

const NOT_STARTED = "Not proved: with --no-validate, the server was not started, and its tools were not checked.";

async function assemble(request: Omit<BundleRequest, "own">) {
  const { project } = request;
  assertEntryExists(project);
  const own = await readOwnCode(project.root, project.entry, project.external);
  const [bundle, data] = await allInOrder([bundleServer({ ...request, own }), findDataFiles(project, own)]);
  const { files, packages } = await gatherContents(project, own, data, bundle);
  const served = servedBy(await request.widgets);
  const deployable = { bundle, packages, served, files: { ...files, ...servedOutput(served) } };
  const withMaps = async () => (request.sourcemap ? bundle : bundleServer({ ...request, own, sourcemap: "external" }));
  return { project, own, deployable, data, withMaps };
}

async function buildOn(ground: ProvingGround | undefined, project: Project, target: Target, hasMaps: boolean) {
  const widgets = compileWidgets(project);
  const measuring = widgets.then((compiled) =>
    Promise.all(compiled.map(({ name, parts }) => widgetSizeLine(`widget ${name}`, parts.join("")))),
  );
  const assembling = assemble({ project, widgets, recipe: target.recipe(project), sourcemap: hasMaps && "linked" });
  const [widgetSizes, subject] = await allInOrder([measuring, assembling]);
  const { deployable } = subject;
  const extras = target.extras?.(deployable, project);
  const proved = ground ? await prove(ground, subject) : NOT_STARTED;

  const { [SERVER_FILE]: server = "", ...chunks } = deployable.bundle.files;
  const products = { [SERVER_FILE]: server, ...extras };
  const kept = writeServer(project.root, { ...deployable.files, ...chunks }, products);
  const productSizes = Object.entries(products).map(([name, content]) => sizeLine(`dist/${name}`, content));
  console.log([...widgetSizes, ...productSizes, ...contentLines(subject), proved].join("\n"));
  for (const warning of warnings(subject, kept)) console.warn(`Warning: ${warning}`);
  console.log(target.next(deployable));
}

/** Bundles the server, gathers what it needs, starts it, and only then replaces the last build. */
export async function buildServer(project: Project, target: Target, options: ServerOptions): Promise<void> {
  const ground = options.validate ? new ProvingGround(project.root) : undefined;
  await buildOn(ground, project, target, options.sourcemap ?? false).finally(() => ground?.dispose());
}
