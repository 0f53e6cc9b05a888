import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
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
interface Spot {
  source: Source;
  offset: number;
}

const SOURCE_FILE = /\.([cm]?[jt]sx?|html|css|vue|svelte)$/i;
const NOT_SOURCE = /^(\.|(node_modules|dist|tests?|__tests__)$)|\.(test|spec)\./;
/** These are fixed where the widget is declared, not in its own files. */
const DECLARED = new Set(
  `unknown-key meta-shape csp-shape csp-origin display-mode mime-type missing-widget malformed-domain domain-mismatch
  insecure-origin`.split(/\s+/),
);
/** The start of a long text finds it just as well. */
const LONGEST_MENTION = 200;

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
function search(starts: Spot[], patterns: (string | RegExp)[]): Spot | undefined {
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

/** Gives a function that finds a finding's file and line, by searching the project's sources for what it mentions. */
export function createLocator(project: Project): (finding: Finding) => Place | undefined {
  const whole = (source: Source): Spot => ({ source, offset: 0 });
  const pages = [...findWidgets(project)];
  const isEntry = ({ path }: Source): number => Number(path === project.entry);
  const server = sourcesIn(dirname(project.entry))
    .filter(({ path }) => !isInside(project.widgetFolder, path))
    .sort((a, b) => isEntry(b) - isEntry(a))
    .map(whole);
  const widgetSources = pages.length > 0 ? sourcesIn(project.widgetFolder) : [];

  function inTool(name: string, needles: string[]): Spot | undefined {
    const quoted = `["'\`]${escaped(name)}["'\`]`;
    const start = search(server, [new RegExp(`(\\bname:|Tool\\((\\s*\\w+,)?)\\s*${quoted}`), new RegExp(quoted)]);
    return start && (search([start], needles) ?? start);
  }

  function inWidget({ subject, rule }: Finding, needles: string[]): Spot | undefined {
    const [name = "", file] = pages.find(([known]) => widgetUri(known) === subject.name) ?? [];
    const declaration = search(server, [
      subject.name,
      new RegExp(`(?<![\\w-])${escaped(name || subject.name)}["']?:\\s*\\{`),
    ]);
    const declared = search(
      [...(declaration ? [declaration] : []), ...(DECLARED.has(rule) || !file ? server : [])],
      needles,
    );
    if (DECLARED.has(rule) || !file) return declared ?? declaration ?? server[0];
    const others = pages.flatMap(([, page]) =>
      page === file ? [] : dirname(page) === project.widgetFolder ? page : dirname(page),
    );
    const rank = ({ path }: Source): number => (path === file ? 0 : isInside(dirname(file), path) ? 1 : 2);
    const own = widgetSources
      .filter(({ path }) => !others.some((other) => isInside(other, path)))
      .sort((a, b) => rank(a) - rank(b))
      .map(whole);
    return search(own, needles) ?? declared ?? own[0];
  }

  return (finding) => {
    const { kind, name } = finding.subject;
    const needles = (finding.sourceText ?? []).map((text) => text.slice(0, LONGEST_MENTION));
    const spot =
      kind === "resource"
        ? inWidget(finding, needles)
        : ((kind === "tool" ? inTool(name, needles) : search(server, needles)) ?? server[0]);
    return (
      spot && {
        file: shownPath(project.root, spot.source.path),
        line: spot.source.text.slice(0, spot.offset).split("\n").length,
      }
    );
  };
}
