import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import colors from "picocolors";
import { list as listTar } from "tar";
import { findProjectRoot } from "../project/root.ts";
import { packageRoot, packageVersion } from "../support/package.ts";
import { foldersUpFrom, isInside } from "../support/paths.ts";
import { UserError } from "../support/user-error.ts";
import { readManifest } from "./edit/project-edits.ts";
import { writeFiles } from "./edit/write-files.ts";
import { INTERRUPTED, install, isAvailable } from "./packages/install.ts";
import { formatManifest, listedVersion, type Manifest, setVersion } from "./packages/manifest.ts";
import { OWN_NAME, ownPackage, sdkVersions } from "./packages/own-package.ts";
import { projectManager } from "./packages/package-manager.ts";

export interface UpgradeFlags {
  root?: string;
  install: boolean;
}

/** The tarball that the project installs this package from, as its package.json spells the path. */
function listedTarball(root: string, manifest: Manifest): string {
  const specifier = listedVersion(manifest, OWN_NAME);
  if (specifier?.endsWith(".tgz")) return specifier.replace(/^file:/, "");
  const path = join(root, "package.json");
  if (!specifier) throw new UserError(`${path} doesn't list ${OWN_NAME}. Run this in a project that uses it.`);
  throw new UserError(`${path} takes ${OWN_NAME} from "${specifier}", not from a tarball. Upgrade it there.`);
}

/** Empty if the tarball is missing or damaged, since upgrading is how to replace it. */
function manifestIn(tarball: string): Manifest {
  const chunks: Buffer[] = [];
  try {
    const onReadEntry = (entry: NodeJS.EventEmitter): unknown => entry.on("data", (chunk) => chunks.push(chunk));
    listTar({ file: tarball, sync: true, onReadEntry }, ["package/package.json"]);
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    return {};
  }
}

function refuseOwnCopy(root: string): void {
  const modules = foldersUpFrom(root).map((folder) => join(folder, "node_modules"));
  if (!modules.some((folder) => existsSync(folder) && isInside(realpathSync(folder), packageRoot))) return;
  throw new UserError(
    `This is the copy of ${OWN_NAME} that the project has already. Run the newer one here: "node CLONE/bin/mcp-app.js upgrade", or "npx --package NEWER.tgz mcp-app upgrade".`,
  );
}

function refuseDowngrade({ version = "" }: Manifest): void {
  if (version.localeCompare(packageVersion, "en", { numeric: true }) <= 0) return;
  throw new UserError(`The project has ${OWN_NAME} ${version}, and this is only ${packageVersion}. Run a newer copy.`);
}

/** Moves the SDK's packages along with the tool, unless the user has chosen other versions. */
function moveSdk(manifest: Manifest, previous: Manifest): void {
  for (const [name, version] of Object.entries(sdkVersions())) {
    if (listedVersion(manifest, name) === listedVersion(previous, name)) setVersion(manifest, name, version);
  }
}

/** Names the SDK's packages that stay at another version. */
function sdkAdvice(manifest: Manifest): string[] {
  return Object.entries(sdkVersions()).flatMap(([name, version]) => {
    const listed = listedVersion(manifest, name) ?? version;
    return listed === version
      ? []
      : `package.json asks for ${name} ${listed}. Ask for ${version}, so that there is one copy.`;
  });
}

/** Upgrades a project to the copy of this package that is running. */
export async function upgradeProject(flags: UpgradeFlags): Promise<void> {
  const root = findProjectRoot(flags.root, { needsServer: false });
  const { manifest, source } = readManifest(root);
  const oldTarball = listedTarball(root, manifest);
  const previous = manifestIn(resolve(root, oldTarball));
  refuseOwnCopy(root);
  refuseDowngrade(previous);

  const { specifier, files } = ownPackage();
  const isCurrent = listedVersion(manifest, OWN_NAME) === specifier;
  setVersion(manifest, OWN_NAME, specifier);
  moveSdk(manifest, previous);
  const created = new Map([...files].filter(([file]) => !existsSync(join(root, file))));
  const replaced = new Map(isCurrent ? [] : [["package.json", formatManifest(manifest, source)]]);
  writeFiles(root, { created, replaced });
  for (const file of created.keys()) console.log(`${colors.green("created")} ${file}`);
  console.log(isCurrent ? "package.json names this version already." : `${colors.green("updated")} package.json`);

  const manager = await projectManager(root);
  const outcome = flags.install && isAvailable(manager) ? await install(root, manager) : undefined;
  const hasOldTarball = !isCurrent && existsSync(resolve(root, oldTarball));
  const advice = [
    ...(hasOldTarball ? [`${oldTarball} is the version that you had. Delete it once the new one works.`] : []),
    ...sdkAdvice(manifest),
    "Follow the upgrade steps in node_modules/create-mcp-app/CHANGELOG.md.",
  ];
  console.log(`\nYour other files were left alone. Next:\n`);
  for (const line of advice) console.log(`- ${line}`);

  const finish = `Run "${manager} install" to finish the upgrade.`;
  if (outcome === "interrupted") throw new UserError(`Cancelled. ${finish}`, INTERRUPTED);
  if (flags.install && outcome !== "done") throw new UserError(`The install failed. ${finish}`);
  console.log(`\n${flags.install ? `Upgraded. Restart mcp-app dev if it runs, and run "mcp-app check".` : finish}`);
}
