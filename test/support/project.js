import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const repoRoot = fileURLToPath(new URL("../..", import.meta.url));

const folders = [];

export function removeScratchFolders() {
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

/** An empty folder outside the checkout, removed when the test file ends. */
export function scratchFolder(prefix = "mcp-app-test-") {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), prefix)));
  folders.push(folder);
  return folder;
}

/** Makes this checkout and its packages resolvable from a folder, without an install. */
export function linkPackages(root) {
  const modules = join(root, "node_modules");
  mkdirSync(modules, { recursive: true });
  symlinkSync(repoRoot, join(modules, "create-mcp-app"), "junction");
  for (const name of readdirSync(join(repoRoot, "node_modules")).filter((entry) => !entry.startsWith("."))) {
    symlinkSync(join(repoRoot, "node_modules", name), join(modules, name), "junction");
  }
}

/** A project of the given files. Its path holds a space, an accent and a hash sign, as users' paths do. */
export function createProject(files, folder = "my café #1") {
  const root = join(scratchFolder(), folder);
  const project = {
    root,
    path: (file) => join(root, file),
    write(file, content) {
      mkdirSync(dirname(join(root, file)), { recursive: true });
      writeFileSync(join(root, file), content);
    },
    /** Saves as Vim and JetBrains editors do. */
    writeByRename(file, content) {
      project.write(`${file}.tmp~`, content);
      renameSync(join(root, `${file}.tmp~`), join(root, file));
    },
    remove: (file) => rmSync(join(root, file), { recursive: true }),
  };
  const manifest = JSON.stringify({ name: "test-app", version: "1.0.0", type: "module" });
  for (const [file, content] of Object.entries({ "package.json": manifest, ...files })) project.write(file, content);
  linkPackages(root);
  return project;
}
