// What a build says about all that is in dist beside the server, and all that isn't.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import type { Project } from "../../project/project.ts";
import { isInside, shownPath } from "../../support/paths.ts";
import type { DataFiles } from "./contents/data-files.ts";
import type { OwnCode } from "./contents/own-code.ts";
import { SERVER_FILE } from "./server-bundle.ts";
import { sizeLine } from "./sizes.ts";
import type { Deployable } from "./targets/target.ts";

interface Outcome {
  project: Project;
  own: OwnCode;
  data: DataFiles;
  deployable: Deployable;
}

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

export function contentLines({ project, data, deployable }: Outcome): string[] {
  const { leftOut } = deployable.bundle;
  const names = [...new Set([...deployable.packages.keys(), ...leftOut.keys()])];
  const reasons = names.map((name) => `  ${name} ${leftOut.get(name) ?? "is loaded as the server runs"}`);
  const install = `Install beside it: ${names.join(", ")} (run npm install in dist, on the machine that serves it)`;
  const withheld = [...data.withheld].map(
    ([path, why]) => `Not shipped: ${shownPath(project.root, path) || "."}, as ${why}.`,
  );
  return [...fileLines(deployable), ...(names.length > 0 ? [install, ...reasons] : []), ...withheld];
}

function dockerfileWarnings({ project, deployable }: Outcome): string[] {
  const file = join(project.root, "Dockerfile");
  const isOneFile = Object.keys({ ...deployable.files, ...deployable.bundle.files }).length === 1;
  if (isOneFile || !existsSync(file) || !/^\s*COPY .*dist\/server\.mjs/im.test(readFileSync(file, "utf8"))) return [];
  return [
    "Dockerfile copies only dist/server.mjs, which no longer runs alone. Copy all of dist, and run npm install there if it has a package.json. docs/deploy.md in this package has the lines.",
  ];
}

/** In version 0.1, a path from any module counted from the entry's folder in dev, and from dist in a build. */
function movedPathWarnings({ project: { root, entry }, own, data, deployable }: Outcome): string[] {
  const folders = [...new Set(own.files.map(dirname))];
  const moved = (path: string, old: string): string =>
    `the code names ${shownPath(root, path)}, as a path counts from its own module. If ${shownPath(root, old)} is meant, correct the path.`;
  const fromEntry = data.missing.flatMap((path) => {
    const old = folders.map((folder) => resolve(dirname(entry), relative(folder, path))).find(existsSync);
    return old && isInside(dirname(entry), path) && !own.files.includes(old) ? moved(path, old) : [];
  });
  const fromDist = [...data.missing, ...data.withheld.keys()].flatMap((path) => {
    const route = shownPath(dirname(entry), path);
    const old = join(root, "dist", route);
    const isTheirs = route !== "" && isInside(dirname(entry), path) && existsSync(old) && !(route in deployable.files);
    return isTheirs ? moved(path, old) : [];
  });
  return [...new Set([...fromEntry, ...fromDist])];
}

/** `kept` are the files of dist that the user has changed. */
export function warnings(outcome: Outcome, kept: string[]): string[] {
  const linked =
    String(outcome.deployable.files["package.json"]).match(/"[^"]+": "(workspace|link|file):[^"]*"/g) ?? [];
  return [
    ...kept.map(
      (name) => `dist/${name} isn't as a build wrote it, so it was left as it is. Delete it to get a new one.`,
    ),
    ...linked.map((line) => `dist/package.json has ${line}, which an install elsewhere may not find.`),
    ...[...outcome.deployable.bundle.doubtful].map(
      ([name, reason]) =>
        `${name} ${reason}, which this target doesn't ship. Try the tools that use it. If they work, add it to "bundle" in mcp-app.config.ts.`,
    ),
    ...dockerfileWarnings(outcome),
    ...movedPathWarnings(outcome),
  ];
}
