import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { read, scaffoldLinked } from "../scaffold/support.js";
import { startDev } from "../support/process.js";
import { repoRoot } from "../support/project.js";

/** A code block whose first line is a comment with its path. */
const FILE_BLOCK = /^```\w+\n(?:\/\/|#|<!--) (\S+\.\w+)(?: -->)?\n([\s\S]*?)^```$/gm;

export const readPage = (page) => read(repoRoot, page);

export const TUTORIAL = readPage("docs/tutorial.md");

/** The files that a piece of Markdown shows, as `[path, text]`. */
export const filesIn = (markdown) => [...markdown.matchAll(FILE_BLOCK)].map(([, file, text]) => [file, text]);

export function writeFiles(root, files) {
  for (const [file, text] of files) writeFileSync(join(root, file), text);
}

/** The tutorial's first step, with this checkout's packages in place of an install. */
export async function startTutorial() {
  const [, flags] = /^node bin\/create-mcp-app\.js \S+ (.*)/m.exec(TUTORIAL);
  const root = await scaffoldLinked(...flags.split(" "));
  return { root, dev: await startDev(root) };
}

/** Makes the tutorial's edit, and gives the new heading. */
export function saveHeading(root) {
  const [, element, text] = /`(<h1>(.*?)<\/h1>)`/.exec(TUTORIAL);
  const file = join(root, "widgets/bill.html");
  writeFileSync(file, read(file).replace(/<h1>.*<\/h1>/, element));
  return text;
}
