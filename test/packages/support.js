import { mkdirSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { installed } from "../outside/hosts/installed.js";

/** Makes real packages resolvable from a project. */
export function addPackages(project, ...names) {
  for (const name of names) {
    const link = project.path(`node_modules/${name}`);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(installed(name, `test/packages/node_modules/${name}`), link, "junction");
  }
}
