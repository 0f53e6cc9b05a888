import { existsSync, readdirSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { packageRoot } from "../../support/package.ts";
import { readText } from "../../support/text-file.ts";
import { UserError } from "../../support/user-error.ts";
import { kebabCase } from "./names.ts";

/** Contents by path, relative to a project and with forward slashes. */
export type Files = Map<string, string>;

/** What a starter or an add-on needs from the project. */
export interface Needs {
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  /** An esbuild plugin for the config: the default export of `from`, imported as `name`, and the call that makes it. */
  plugin?: {
    name: string;
    from: string;
    call: string;
    /** The other imports that the call needs: each one's names, and its module. */
    uses?: Record<string, string>;
    /** It goes before the config's other plugins: Tailwind's would look on disk for this plugin's virtual stylesheets. */
    first?: boolean;
  };
  /** A type checker that understands the starter's files, to run in place of tsc. */
  typecheck?: string;
}

/** A folder of templates/starters, as its starter.json describes it. */
export interface Starter extends Needs {
  name: string;
  order: number;
  description: string;
  widget: string;
  /** The widget's entry in `defineApp`. */
  widgetOptions: Record<string, unknown>;
  /** The tool that opens the widget, then its helpers, whose names start with that tool's. */
  tools: [string, ...string[]];
  /** Flags of `mcp-app try` that use the widget, as AGENTS.md shows them. */
  trySteps?: string;
  /** Files and folders borrowed from other starters, as STARTER/PATH. */
  include?: string[];
  /** The folder of templates that holds its server, where that is not an app of ours. */
  externalServer?: "python";
}

export const DEFAULT_STARTER = "picker";

const templatePath = (...parts: string[]): string => join(packageRoot, "templates", ...parts);

/** npm leaves some dotfiles out of a package, so templates keep each as `_name`, at their top level. */
const restoreDot = (file: string): string => file.replace(/^_/, ".");

/** Git for Windows may check our files out with CRLF. */
export const withLf = (text: string): string => text.replaceAll("\r\n", "\n");

/** The files of a template, or of one part of it. */
export function readTemplate(template: string, part = ""): Files {
  const path = templatePath(template, part);
  if (!existsSync(path)) return new Map();
  if (statSync(path).isFile()) return new Map([[restoreDot(part), withLf(readText(path))]]);
  return new Map(readdirSync(path).flatMap((entry) => [...readTemplate(template, posix.join(part, entry))]));
}

export function readTemplateJson<Shape>(...parts: string[]): Shape {
  return JSON.parse(readText(templatePath(...parts)));
}

export function listStarters(): Starter[] {
  return readdirSync(templatePath("starters"), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => ({ ...readTemplateJson<Starter>("starters", name, "starter.json"), name }))
    .sort((a, b) => a.order - b.order);
}

/** What a new project can begin with: any starter, or the picker with a server in Python. */
export function listProjectStarters(): Starter[] {
  const python: Starter = {
    ...findStarter("picker"),
    name: "python",
    description: "The picker, with its server in Python",
    include: ["picker"],
    externalServer: "python",
  };
  return [...listStarters(), python];
}

/** One line for each starter, for help and errors. */
export function starterTable(starters: Starter[] = listStarters()): string {
  return starters.map(({ name, description }) => `  ${name.padEnd(12)}${description}`).join("\n");
}

export function findStarter(name: string, starters: Starter[] = listStarters()): Starter {
  const starter = starters.find((candidate) => candidate.name === name.toLowerCase());
  if (starter) return starter;
  throw new UserError(`There is no starter "${name}". Give --template one of these:\n${starterTable(starters)}`);
}

/** The file in this package that defines a starter's tools. */
export function toolSourcePath({ name, include = [], tools }: Starter): string {
  const lender = include.find((entry) => entry.endsWith("/src")) ?? `${name}/src`;
  return templatePath("starters", lender, "tools", `${kebabCase(tools[0])}.ts`);
}

export function starterFiles({ name, include = [] }: Starter): Files {
  const borrowed = include.flatMap((entry) => {
    const [lender, ...part] = entry.split("/");
    return [...readTemplate(`starters/${lender}`, part.join("/"))];
  });
  const files = new Map([...borrowed, ...readTemplate(`starters/${name}`)]);
  files.delete("starter.json");
  return files;
}
