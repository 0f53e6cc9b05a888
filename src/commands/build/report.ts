// What a build reports about the files and packages that it ships, and those that it leaves out.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { includeAdvice, type SkipReason } from "../../project/shipped-files.ts";
import { shownPath } from "../../support/paths.ts";
import type { ServerBuild } from "./assemble.ts";
import { SERVER_FILE } from "./server-bundle.ts";
import type { OutputChanges } from "./server-output.ts";
import { sizeLine } from "./sizes.ts";
import type { Deployable } from "./targets/target.ts";

const SKIP_REASONS: Record<SkipReason, string> = {
  "git-ignored": 'as git ignores it. Only "include" in mcp-app.config.ts ships such a file',
  "env-file": "as it holds variables",
  outside: "as it lies outside the project",
  missing: "as it doesn't exist. A path counts from the module that names it",
};

const MOST_LISTED = 3;

/** Where the many files of a folder, or the chunks of a bundle, are listed as one. */
function groupOf(name: string): string {
  return name.includes("/") ? `${dirname(name)}/` : name.replace(/^server-\w+\./, "server-*.");
}

function fileLines({ files, bundle }: Deployable): string[] {
  const entries = Object.entries({ ...bundle.files, ...files }).filter(([name]) => name !== SERVER_FILE);
  return [...new Set(entries.map(([name]) => groupOf(name)))].flatMap((group) => {
    const members = entries.filter(([name]) => groupOf(name) === group);
    if (members.length <= MOST_LISTED) return members.map(([name, content]) => sizeLine(`dist/${name}`, content));
    const whole = Buffer.concat(members.map(([, content]) => Buffer.from(content)));
    return sizeLine(`dist/${group}`, whole, `${members.length} files`);
  });
}

function packageLines({ bundle: { leftOut }, packages }: Deployable): string[] {
  const names = [...new Set([...packages.keys(), ...leftOut.keys()])];
  if (names.length === 0) return [];
  return [
    `Install beside it: ${names.join(", ")} (run npm install in dist, on the machine that serves it)`,
    ...names.map((name) => `  ${name} ${leftOut.get(name) ?? "is loaded as the server runs"}`),
  ];
}

function unshippedLines({ project, own, shipped }: ServerBuild): string[] {
  const lines = [...shipped.skipped].map(
    ([path, reason]) => `Not shipped: ${shownPath(project.root, path)}, ${SKIP_REASONS[reason]}.`,
  );
  // No tool is called, so the build cannot see what a handler reads.
  if (own.importsFs && project.include.length === 0) {
    lines.push(
      'The server uses node:fs. A project file ships only if "include" in mcp-app.config.ts lists it, or the code names it as new URL("./file", import.meta.url).',
    );
  }
  return lines;
}

export function contentLines(build: ServerBuild): string[] {
  return [...fileLines(build.deployable), ...packageLines(build.deployable), ...unshippedLines(build)];
}

/** The project's files that the last build shipped and this one doesn't, unless it has said why. */
function droppedWarnings({ project, shipped }: ServerBuild, dropped: string[]): string[] {
  const paths = dropped
    .filter((name) => name !== "package.json")
    .map((name) => join(project.root, name))
    .filter((path) => existsSync(path) && !shipped.skipped.has(path));
  if (paths.length === 0) return [];
  const names = paths.map((path) => shownPath(project.root, path)).join(", ");
  return [`The last build shipped ${names}, and this one doesn't. ${includeAdvice(project, ...paths)}`];
}

export function warnings(build: ServerBuild, { kept, dropped }: OutputChanges): string[] {
  const { files, bundle } = build.deployable;
  const linked = String(files["package.json"]).match(/"[^"]+": "(workspace|link|file):[^"]*"/g) ?? [];
  return [
    ...kept.map(
      (name) => `dist/${name} isn't as a build wrote it, so it was left as it is. Delete it to get a new one.`,
    ),
    ...droppedWarnings(build, dropped),
    ...linked.map((line) => `dist/package.json has ${line}, which an install elsewhere may not find.`),
    ...[...bundle.doubtful].map(
      ([name, reason]) =>
        `${name} ${reason}, which this target doesn't ship. Try the tools that use it. If they work, add it to "bundle" in mcp-app.config.ts.`,
    ),
  ];
}
