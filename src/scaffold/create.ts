import { existsSync, rmSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { intro, log, outro } from "@clack/prompts";
import colors from "picocolors";
import { packageVersion } from "../support/package.ts";
import { UserError } from "../support/user-error.ts";
import { findConflicts, writeFiles } from "./edit/write-files.ts";
import { initRepository } from "./git.ts";
import { INTERRUPTED, install, requireManager } from "./packages/install.ts";
import { ownPackage } from "./packages/own-package.ts";
import { launchingManager, type PackageManager } from "./packages/package-manager.ts";
import { findWorkspace, refusePlugAndPlay, type Workspace, workspaceEdits } from "./packages/workspace.ts";
import { askFolder, askInstall, askStarter, askTailwind, canAsk, DEFAULT_FOLDER } from "./questions.ts";
import { shellWord } from "./shell-word.ts";
import { packageNameFor } from "./templates/names.ts";
import { projectFiles } from "./templates/project-files.ts";
import { tailwindPathWarning } from "./templates/tailwind-path.ts";
import { DEFAULT_STARTER, findStarter, listProjectStarters, type Starter } from "./templates/templates.ts";

export interface CreateFlags {
  template?: string;
  tailwind?: boolean;
  pm?: PackageManager;
  install?: boolean;
  git: boolean;
  yes?: boolean;
}

interface Choices {
  folder: string;
  starter: Starter;
  tailwind: boolean;
  manager: PackageManager;
  /** The workspace that the project joins. */
  workspace: Workspace | undefined;
  install: boolean;
}

const PYTHON_STEPS =
  process.platform === "win32"
    ? ["python -m venv .venv", ".venv\\Scripts\\pip install -r requirements.txt"]
    : ["python3 -m venv .venv", ".venv/bin/pip install -r requirements.txt"];

/** Flags first, then prompts if there is a terminal, then defaults. */
async function choose(given: string | undefined, flags: CreateFlags): Promise<Choices> {
  const asks = canAsk(flags.yes);
  const starters = listProjectStarters();
  const named = flags.template === undefined ? undefined : findStarter(flags.template, starters);
  if (given?.trim() === "")
    throw new UserError('The folder\'s name is empty. Give one, or "." for the current folder.');
  intro(`create-mcp-app ${colors.dim(packageVersion)}`);
  const folder = given ?? (asks ? await askFolder() : DEFAULT_FOLDER);
  const workspace = await findWorkspace(resolve(folder));
  const manager = flags.pm ?? workspace?.manager ?? launchingManager();
  if (workspace && workspace.manager !== manager) {
    log.warn(`The workspace in ${workspace.root} uses ${workspace.manager}. To join it, leave out --pm.`);
  }
  return {
    folder,
    starter: named ?? findStarter(asks ? await askStarter(starters) : DEFAULT_STARTER, starters),
    tailwind: flags.tailwind ?? (asks && (await askTailwind())),
    manager,
    workspace: workspace?.manager === manager ? workspace : undefined,
    install: flags.install ?? (!asks || (await askInstall(manager))),
  };
}

function commandFor({ folder, starter, tailwind, manager, install }: Choices, git: boolean): string {
  const flags = [tailwind && "--tailwind", !install && "--no-install", !git && "--no-git"].filter(Boolean);
  return ["create-mcp-app", shellWord(folder), "--template", starter.name, "--pm", manager, ...flags, "--yes"].join(
    " ",
  );
}

/** The folder may have its own, and the project works without ours. */
const OPTIONAL_FILES = [".vscode/launch.json", ".npmrc", "yarn.lock"];

function writeProject(root: string, { folder, starter, tailwind, manager, workspace }: Choices): void {
  const { specifier, files: carried } = ownPackage();
  const name = packageNameFor(basename(root));
  const files = new Map<string, string | Buffer>([
    ...projectFiles({ name, starter, tailwind, manager, specifier, isInWorkspace: workspace !== undefined }),
    ...carried,
  ]);
  for (const file of OPTIONAL_FILES) {
    if (findConflicts(root, [file]).length > 0) files.delete(file);
  }
  const conflicts = findConflicts(root, files.keys());
  if (conflicts.length > 0) {
    throw new UserError(
      `${folder === "." ? "This folder" : folder} already has ${conflicts.join(", ")}. Nothing was written. Choose another folder, or move what is in the way.`,
    );
  }
  const replaced = workspace && workspaceEdits(workspace);
  writeFiles(root, { created: files, replaced });
  for (const path of replaced?.keys() ?? []) log.info(`Told pnpm that esbuild needs no install script, in ${path}`);
}

async function installProject(root: string, manager: PackageManager): Promise<void> {
  const modules = join(root, "node_modules");
  const hadModules = existsSync(modules);
  log.step(`Installing with ${manager}`);
  const outcome = await install(root, manager);
  if (outcome === "done") return;
  if (!hadModules) rmSync(modules, { recursive: true, force: true, maxRetries: 5 });
  throw new UserError(
    `The install ${outcome === "failed" ? "failed" : "was cancelled"}. The project's own files are complete: run "${manager} install" in ${root}.`,
    outcome === "failed" ? 1 : INTERRUPTED,
  );
}

export async function createProject(folder: string | undefined, flags: CreateFlags): Promise<void> {
  const choices = await choose(folder, flags);
  const { manager, workspace } = choices;
  const root = resolve(choices.folder);
  if (choices.install) requireManager(manager);
  if (workspace) refusePlugAndPlay(workspace);
  writeProject(root, choices);
  log.success(`Made a project from the ${choices.starter.name} starter in ${root}`);
  if (workspace) log.info(`It is part of the ${manager} workspace in ${workspace.root}`);
  if (canAsk(flags.yes)) log.message(colors.dim(`Without questions: ${commandFor(choices, flags.git)}`));
  const warning = choices.tailwind && tailwindPathWarning(root);
  if (warning) log.warn(warning);
  if (flags.git && !workspace && !initRepository(root))
    log.warn('"git init" failed, so the project is not a repository yet.');
  if (choices.install) await installProject(root, manager);

  const steps = [
    relative(".", root) && `cd ${shellWord(choices.folder)}`,
    ...(choices.starter.externalServer === "python" ? PYTHON_STEPS : []),
    !choices.install && `${manager} install`,
    `${manager} run dev`,
  ].filter(Boolean);
  outro(`Next:\n\n${steps.map((step) => `     ${colors.cyan(String(step))}`).join("\n")}`);
}
