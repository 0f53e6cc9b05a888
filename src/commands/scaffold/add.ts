import { existsSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import colors from "picocolors";
import { loadProject } from "../../project/project.ts";
import { findConfigFile, findProjectRoot } from "../../project/root.ts";
import { shownPath } from "../../support/paths.ts";
import { UserError } from "../../support/user-error.ts";
import { foreignServerAdvice } from "./foreign-server.ts";
import { INTERRUPTED, install, isAvailable } from "./install.ts";
import { type Instance, type InstanceOptions, instantiate, type Layout } from "./instance.ts";
import { parseWidgetName } from "./names.ts";
import { projectManager } from "./package-manager.ts";
import { configEdit, type Edit, manifestEdit, serverEdit } from "./project-edits.ts";
import { CONFIG_FILE } from "./project-files.ts";
import { askStarter, canAsk } from "./questions.ts";
import { tailwindPathWarning } from "./tailwind-path.ts";
import { DEFAULT_STARTER, findStarter } from "./templates.ts";
import { findConflicts, writeNewFiles } from "./write-files.ts";

export interface AddFlags {
  root?: string;
  template?: string;
  tailwind?: boolean;
  install: boolean;
  yes?: boolean;
}

function refuseConflicts(root: string, { widgets }: Layout, { files, widget }: Instance): void {
  // A widget has two forms, and only one of them may exist.
  const forms = [`${widget}.html`, `${widget}/index.html`].map((form) => posix.join(widgets, form));
  const conflicts = findConflicts(root, [...files.keys(), ...forms]);
  if (conflicts.length === 0) return;
  throw new UserError(`The project already has ${conflicts.join(", ")}. Nothing was changed. Choose another name.`);
}

function printLines(file: string, reason: string, lines: string[]): void {
  console.log(`\n${colors.yellow(`Add these lines to ${file}`)}, which was left alone because ${reason}:\n`);
  console.log(`${lines.map((line) => `  ${line}`.trimEnd()).join("\n")}\n`);
}

function apply(root: string, edit: Edit): void {
  if (!("text" in edit)) {
    printLines(edit.file, edit.reason, edit.lines);
    return;
  }
  const path = join(root, edit.file);
  const verb = existsSync(path) ? "updated" : "created";
  try {
    writeFileSync(path, edit.text);
  } catch (error) {
    throw new UserError(`Cannot write ${edit.file}: ${(error as Error).message}. Make it writable, then add again.`);
  }
  console.log(`${colors.green(verb)} ${edit.file}`);
}

export async function addStarter(given: string, flags: AddFlags): Promise<void> {
  const name = parseWidgetName(given);
  const root = findProjectRoot(flags.root);
  const project = await loadProject(root);
  const layout = { entry: shownPath(root, project.entry), widgets: shownPath(root, project.widgetFolder) };
  const starter = findStarter(flags.template ?? (canAsk(flags.yes) ? await askStarter() : DEFAULT_STARTER));
  const tailwind = flags.tailwind ?? existsSync(join(root, layout.widgets, "_tailwind.css"));
  // A starter's tool is no use to another server, and its scenario and test would fail until that has one.
  const without: InstanceOptions["without"] = project.server && ["src", "scenarios", "test"];
  const instance = instantiate(starter, { name, layout, tailwind, without });
  refuseConflicts(root, layout, instance);

  const manifest = manifestEdit(root, instance);
  const config = configEdit(root, shownPath(root, findConfigFile(root) ?? join(root, CONFIG_FILE)), instance);
  const server = project.server ? [] : serverEdit(root, layout.entry, instance);
  const shared = [...instance.sharedFiles].filter(([file]) => !existsSync(join(root, file)));
  const files = new Map([...shared, ...instance.files]);

  // In this order, a running dev never meets an import that isn't there yet.
  for (const edit of manifest.edits) apply(root, edit);
  const manager = projectManager(root);
  const installs = flags.install && manifest.added.length > 0;
  const outcome = installs && isAvailable(manager) ? await install(root, manager) : undefined;
  if (outcome === "interrupted") {
    throw new UserError(`Cancelled. Only package.json changed. Run "${manager} install", then add again.`, INTERRUPTED);
  }
  for (const edit of config) apply(root, edit);
  writeNewFiles(root, files);
  for (const file of files.keys()) console.log(`${colors.green("created")} ${file}`);
  for (const edit of server) apply(root, edit);

  if (project.server) console.log(`\n${foreignServerAdvice(root, starter, instance)}`);
  else console.log(`\nAdded the tool ${instance.tool} and the widget ${instance.widget}.`);
  const warning = tailwind && tailwindPathWarning(root);
  if (warning) console.log(colors.yellow(warning));
  if (manifest.added.length === 0 || outcome === "done") return;
  const advice = `Run "${manager} install" to get ${manifest.added.join(", ")}.`;
  if (installs) throw new UserError(`The install failed. ${advice}`);
  console.log(advice);
}
