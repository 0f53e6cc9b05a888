import { existsSync } from "node:fs";
import { WorkerProcess } from "../../dev/upstream/worker-process.ts";
import { readEnv } from "../../project/env.ts";
import { loadProject, type Project } from "../../project/project.ts";
import { findProjectRoot } from "../../project/root.ts";
import { shownPath } from "../../support/paths.ts";
import { UserError } from "../../support/user-error.ts";
import { writeOutput } from "./output.ts";
import { bundleServer } from "./server-bundle.ts";
import { sizeLine, widgetSizeLine } from "./sizes.ts";
import { nodeTarget } from "./targets/node.ts";
import type { Target } from "./targets/target.ts";
import { validateApp } from "./validate.ts";
import { widgetFile, widgetManifest } from "./widget-manifest.ts";
import { MANIFEST_FILE, WIDGET_OUTPUT, writeWidgets } from "./widget-output.ts";
import { compileWidgets } from "./widgets.ts";

const SERVER_TARGETS = {
  node: async () => nodeTarget,
  fetch: async () => (await import("./targets/fetch.ts")).fetchTarget,
  mcpb: async () => (await import("./targets/mcpb.ts")).mcpbTarget,
};

export interface BuildOptions {
  root?: string;
  target?: keyof typeof SERVER_TARGETS | "widgets";
  validate: boolean;
}

/** Like `Promise.all`, but the earliest step's error wins, so that the same sources always give the same error. */
async function allInOrder<Steps extends readonly unknown[] | []>(steps: Steps) {
  for (const step of await Promise.allSettled<unknown[]>([...steps])) if (step.status === "rejected") throw step.reason;
  return Promise.all(steps);
}

async function buildServer(project: Project, target: Target, worker: WorkerProcess | undefined): Promise<void> {
  const recipe = target.recipe(project);
  const compiling = compileWidgets(project);
  const measuring = compiling.then((widgets) =>
    Promise.all(widgets.map(({ name, parts }) => widgetSizeLine(`widget ${name}`, parts.join("")))),
  );
  const [widgetSizes, bundle] = await allInOrder([
    measuring,
    bundleServer(project, compiling, recipe),
    worker && validateApp(project, worker, compiling),
  ]);

  const files = target.files(bundle, project);
  writeOutput(project.root, "dist", files);
  for (const line of widgetSizes) console.log(line);
  for (const [name, content] of Object.entries(files)) console.log(sizeLine(`dist/${name}`, content));
  if (project.external.length > 0) console.log(`Install beside it: ${project.external.join(", ")}`);
  console.log(target.next(bundle));
}

async function buildWidgets(project: Project, worker: WorkerProcess | undefined): Promise<void> {
  const hasApp = !project.server && existsSync(project.entry);
  const compiling = compileWidgets(project);
  const [widgets, inspection] = await allInOrder([
    compiling,
    hasApp && worker ? validateApp(project, worker, compiling) : undefined,
  ]);
  if (widgets.length === 0) {
    const folder = shownPath(project.root, project.widgetFolder);
    throw new UserError(`${project.root} has no widgets. Add one as ${folder}/NAME.html or ${folder}/NAME/index.html.`);
  }

  const documents = new Map(widgets.map(({ name, parts }) => [name, parts.join("")]));
  const manifest = `${JSON.stringify(widgetManifest(documents, inspection?.widgets ?? []), null, 2)}\n`;
  writeWidgets(project.root, documents, manifest);
  for (const [name, html] of documents) console.log(await widgetSizeLine(`${WIDGET_OUTPUT}/${widgetFile(name)}`, html));
  console.log(sizeLine(`${WIDGET_OUTPUT}/${MANIFEST_FILE}`, manifest));
  console.log("Serve each file as a resource, with the URI and the MIME type that the manifest gives.");
}

async function buildTarget(project: Project, named: BuildOptions["target"], worker?: WorkerProcess): Promise<void> {
  const target = named ?? (project.server ? "widgets" : "node");
  if (target === "widgets") return buildWidgets(project, worker);
  if (project.server) {
    throw new UserError(
      `--target ${target} bundles a server, but the config's "server" runs by itself. Use --target widgets, and deploy ${WIDGET_OUTPUT} with that server.`,
    );
  }
  return buildServer(project, await SERVER_TARGETS[target](), worker);
}

export async function build(options: BuildOptions): Promise<void> {
  const root = findProjectRoot(options.root, { needsServer: options.target !== "widgets" });
  // Plugins expect to run in the project.
  process.chdir(root);
  // esbuild then collects garbage less often, which a process this short can afford.
  process.env.GOGC ??= "800";
  const worker = options.validate ? new WorkerProcess({ root, env: readEnv(root), stdout: "ignore" }) : undefined;
  try {
    await buildTarget(await loadProject(root), options.target, worker);
  } finally {
    worker?.kill();
  }
}
