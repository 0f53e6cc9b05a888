import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import colors from "picocolors";
import { type WidgetDocument, WorkerProcess } from "../../dev/upstream/worker-process.ts";
import { readEnv } from "../../project/env.ts";
import { loadProject } from "../../project/project.ts";
import { findProjectRoot } from "../../project/root.ts";
import { HOST_LIMITS } from "../../rules/constants.ts";
import { messageOf, UserError } from "../../support/user-error.ts";
import { bundleServer } from "./server-bundle.ts";
import { nodeTarget } from "./targets/node.ts";
import { validateApp } from "./validate.ts";
import { compileWidgets } from "./widgets.ts";

const TARGETS = {
  node: async () => nodeTarget,
  fetch: async () => (await import("./targets/fetch.ts")).fetchTarget,
  mcpb: async () => (await import("./targets/mcpb.ts")).mcpbTarget,
};

export interface BuildOptions {
  root?: string;
  target: keyof typeof TARGETS;
  validate: boolean;
}

const kilobytes = (bytes: number): string => `${(bytes / 1000).toFixed(1)} kB`;

/** The old file stays whole until the new one is. */
function writeOutput(root: string, name: string, content: string | Uint8Array): void {
  const [file, draft] = [join(root, "dist", name), join(root, "dist", `.${name}.${process.pid}.tmp`)];
  try {
    mkdirSync(join(root, "dist"), { recursive: true });
    writeFileSync(draft, content);
    renameSync(draft, file);
  } catch (error) {
    throw new UserError(`Cannot write dist/${name}: ${messageOf(error)}`);
  }
}

function printSize(label: string, bytes: number, note = ""): void {
  console.log(`  ${label.padEnd(28)} ${kilobytes(bytes).padStart(10)}  ${colors.dim(note)}`.trimEnd());
}

async function measure({ name, parts }: WidgetDocument): Promise<[label: string, bytes: number, note: string]> {
  const html = Buffer.from(parts.join(""));
  const warning = html.length > HOST_LIMITS.smallestHtmlBytes ? "; some hosts refuse a widget over 1 MiB" : "";
  return [`widget ${name}`, html.length, `${kilobytes((await promisify(gzip)(html)).length)} gzipped${warning}`];
}

export async function build(options: BuildOptions): Promise<void> {
  const root = findProjectRoot(options.root);
  // Plugins expect to run in the project.
  process.chdir(root);
  // esbuild then collects garbage less often, which a process this short can afford.
  process.env.GOGC ??= "800";
  const worker = options.validate ? new WorkerProcess({ root, env: readEnv(root), stdout: "ignore" }) : undefined;
  const project = await loadProject(root);
  const target = await TARGETS[options.target]();
  const recipe = target.recipe(project);

  const compiling = compileWidgets(project);
  const steps = [
    compiling.then((widgets) => Promise.all(widgets.map(measure))),
    bundleServer(project, compiling, recipe),
    worker && validateApp(project, worker, compiling),
  ] as const;
  // In this order, so that the same sources always give the same error.
  for (const step of await Promise.allSettled(steps)) if (step.status === "rejected") throw step.reason;
  worker?.signal("SIGKILL");
  const [widgetSizes, bundle] = await Promise.all(steps);

  const files = Object.entries(target.files(bundle, project));
  for (const [name, content] of files) writeOutput(root, name, content);
  for (const size of widgetSizes) printSize(...size);
  for (const [name, content] of files) printSize(`dist/${name}`, Buffer.byteLength(content));
  if (project.external.length > 0) console.log(`Install beside it: ${project.external.join(", ")}`);
  console.log(target.next(bundle));
}
