import { existsSync } from "node:fs";
import { join } from "node:path";
import colors from "picocolors";
import { loadProject } from "../project/project.ts";
import { findConfigFile, findProjectRoot } from "../project/root.ts";
import { shownPath } from "../support/paths.ts";
import { UserError } from "../support/user-error.ts";
import { foreignServerAdvice } from "./edit/foreign-server.ts";
import { configEdit, type Edit, manifestEdit, serverEdit } from "./edit/project-edits.ts";
import { refuseTakenNames } from "./edit/taken-names.ts";
import { writeFiles } from "./edit/write-files.ts";
import { INTERRUPTED, install, isAvailable } from "./packages/install.ts";
import { projectManager } from "./packages/package-manager.ts";
import { askStarter, canAsk } from "./questions.ts";
import { type InstanceOptions, instantiate } from "./templates/instance.ts";
import { parseWidgetName } from "./templates/names.ts";
import { CONFIG_FILE } from "./templates/project-files.ts";
import { tailwindPathWarning } from "./templates/tailwind-path.ts";
import { DEFAULT_STARTER, type Files, findStarter } from "./templates/templates.ts";

export interface AddFlags {
  root?: string;
  template?: string;
  tailwind?: boolean;
  install: boolean;
  yes?: boolean;
}

function printLines(file: string, reason: string, lines: string[]): void {
  console.log(`\n${colors.yellow(`Add these lines to ${file}`)}, which was left alone because ${reason}:\n`);
  console.log(`${lines.map((line) => `  ${line}`.trimEnd()).join("\n")}\n`);
}

/** Writes new files and edits as one change. */
function apply(root: string, files: Files, edits: Edit[], alreadyChanged: string[] = []): void {
  const created = new Map(files);
  const replaced: Files = new Map();
  for (const edit of edits.filter((candidate) => "text" in candidate)) {
    const group = existsSync(join(root, edit.file)) ? replaced : created;
    group.set(edit.file, edit.text);
  }
  writeFiles(root, { created, replaced, alreadyChanged });
  for (const file of created.keys()) console.log(`${colors.green("created")} ${file}`);
  for (const file of replaced.keys()) console.log(`${colors.green("updated")} ${file}`);
  for (const edit of edits) {
    if ("lines" in edit) printLines(edit.file, edit.reason, edit.lines);
  }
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
  await refuseTakenNames(project, instance);

  // Packages come first, so that a running dev never meets an import that isn't there yet.
  const manifest = manifestEdit(root, instance);
  const manager = await projectManager(root);
  const installs = flags.install && manifest.added.length > 0;
  if (installs) apply(root, new Map(), manifest.edits);
  const outcome = installs && isAvailable(manager) ? await install(root, manager) : undefined;
  if (outcome === "interrupted") {
    throw new UserError(`Cancelled. Only package.json changed. Run "${manager} install", then add again.`, INTERRUPTED);
  }

  // Read only now, as the user may have saved these files during the install.
  const edits = [
    ...(installs ? [] : manifest.edits),
    ...configEdit(root, shownPath(root, findConfigFile(root) ?? join(root, CONFIG_FILE)), instance),
    ...(project.server ? [] : serverEdit(root, layout.entry, instance)),
  ];
  const shared = [...instance.sharedFiles].filter(([file]) => !existsSync(join(root, file)));
  apply(root, new Map([...shared, ...instance.files]), edits, installs ? ["package.json"] : []);

  if (project.server) console.log(`\n${foreignServerAdvice(root, starter, instance)}`);
  else console.log(`\nAdded the tool ${instance.tool} and the widget ${instance.widget}.`);
  const warning = tailwind && tailwindPathWarning(root);
  if (warning) console.log(colors.yellow(warning));
  if (manifest.added.length === 0 || outcome === "done") return;
  const advice = `Run "${manager} install" to get ${manifest.added.join(", ")}.`;
  if (installs) throw new UserError(`The install failed. ${advice}`);
  console.log(advice);
}
