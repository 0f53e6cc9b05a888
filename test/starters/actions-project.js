import { join } from "node:path";
import { scaffoldLinked, succeed } from "../scaffold/support.js";
import { mcpAppBin } from "../support/process.js";

const mcpApp = (cwd, ...args) => succeed(process.execPath, [mcpAppBin, ...args], { cwd });

/** One project with the confirm, form and progress starters. */
export async function actionsProject() {
  const root = await scaffoldLinked("--template", "confirm");
  await mcpApp(root, "add", "book-table", "--template", "form", "--no-install");
  await mcpApp(root, "add", "count-primes", "--template", "progress", "--no-install");
  return root;
}

/** Gives the built server's file. */
export async function buildProject(root) {
  await mcpApp(root, "build");
  return join(root, "dist/server.mjs");
}
