import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Finding, Place } from "../diagnostics/finding.ts";
import { widgetUri } from "../protocol/constants.ts";
import { isInside, shownPath } from "../support/paths.ts";
import type { Project } from "./project.ts";
import { findWidgets } from "./widget-files.ts";

interface Source {
  path: string;
  text: string;
}

/** A place in a source, from which a search goes on. */
interface Position {
  source: Source;
  offset: number;
}

const SOURCE_FILE = /\.([cm]?[jt]sx?|html|css|vue|svelte)$/i;
const NOT_SOURCE = /^(\.|(node_modules|dist|tests?|__tests__)$)|\.(test|spec)\./;
/** The start of a long text finds it just as well. */
const MAX_SEARCH_LENGTH = 200;

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

function sourcesIn(folder: string): Source[] {
  // A project whose server is a command or a URL may have no src folder.
  if (!existsSync(folder)) return [];
  const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !NOT_SOURCE.test(name));
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return sourcesIn(path);
    return entry.isFile() && SOURCE_FILE.test(path) ? { path, text: readFileSync(path, "utf8") } : [];
  });
}

/** The first match of the best pattern. Text matches as whole words. */
function search(starts: Position[], patterns: (string | RegExp)[]): Position | undefined {
  for (const pattern of patterns.filter(Boolean)) {
    const expression =
      typeof pattern === "string" ? new RegExp(escaped(pattern).replace(/^(?=\w)|(?<=\w)$/g, "\\b")) : pattern;
    for (const { source, offset } of starts) {
      const index = source.text.slice(offset).search(expression);
      if (index >= 0) return { source, offset: offset + index };
    }
  }
  return undefined;
}

const startOf = (source: Source): Position => ({ source, offset: 0 });

/** The entry comes first. */
function serverSources({ entry, widgetFolder }: Project): Position[] {
  const isEntry = ({ path }: Source): number => Number(path === entry);
  return sourcesIn(dirname(entry))
    .filter(({ path }) => !isInside(widgetFolder, path))
    .sort((a, b) => isEntry(b) - isEntry(a))
    .map(startOf);
}

/** The widget's page, then the files beside it, then those that widgets share. */
function widgetSources({ widgetFolder }: Project, page: string, pages: string[]): Position[] {
  const others = pages
    .filter((other) => other !== page)
    .map((other) => (dirname(other) === widgetFolder ? other : dirname(other)));
  const rank = ({ path }: Source): number => (path === page ? 0 : isInside(dirname(page), path) ? 1 : 2);
  return sourcesIn(widgetFolder)
    .filter(({ path }) => !others.some((other) => isInside(other, path)))
    .sort((a, b) => rank(a) - rank(b))
    .map(startOf);
}

function positionOf({ root }: Project, { file, line }: Place): Position {
  const path = resolve(root, file);
  const text = readFileSync(path, "utf8");
  const linesBefore = text.split("\n", line - 1);
  return { source: { path, text }, offset: linesBefore.reduce((sum, { length }) => sum + length + 1, 0) };
}

/** For a tool with no call site, such as one that is registered with the SDK directly. */
function findTool(server: Position[], name: string): Position | undefined {
  const quoted = `["'\`]${escaped(name)}["'\`]`;
  return search(server, [new RegExp(`(\\bname:|Tool\\((\\s*\\w+,)?)\\s*${quoted}`), new RegExp(quoted)]);
}

function inWidget(
  project: Project,
  server: Position[],
  { subject, inSettings }: Finding,
  texts: string[],
): Position | undefined {
  const pages = new Map(findWidgets(project));
  const [name, page] = [...pages].find(([known]) => widgetUri(known) === subject.name) ?? [subject.name];
  const settings = search(server, [subject.name, new RegExp(`(?<![\\w-])${escaped(name)}["']?:\\s*\\{`)]);
  const fromSettings = settings ? [settings] : [];
  if (inSettings || !page) return search([...fromSettings, ...server], texts) ?? settings;
  const own = widgetSources(project, page, [...pages.values()]);
  return search(own, texts) ?? search(fromSettings, texts) ?? own[0];
}

/**
 * The place of a finding that has no stack: its `sourceText`, looked for from where its subject is defined.
 * `definedAt` is the call of defineTool or defineApp, if dev knows it.
 */
export function locate(project: Project, finding: Finding, definedAt?: Place): Place | undefined {
  const { kind, name } = finding.subject;
  const texts = (finding.sourceText ?? []).map((text) => text.slice(0, MAX_SEARCH_LENGTH));
  const files = serverSources(project);
  const definition = definedAt && positionOf(project, definedAt);
  const server = definition ? [definition, ...files] : files;

  function find(): Position | undefined {
    if (kind === "app") return search(server, texts);
    if (kind === "resource") return inWidget(project, server, finding, texts);
    const tool = definition ?? findTool(files, name);
    return tool && (search([tool], texts) ?? tool);
  }

  const found = find() ?? files[0];
  if (!found) return undefined;
  const { path, text } = found.source;
  return { file: shownPath(project.root, path), line: text.slice(0, found.offset).split("\n").length };
}
