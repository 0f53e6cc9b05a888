import { join } from "node:path";
import { PUBLIC_NAME, publicEnv } from "../../project/env.ts";
import { esbuild, locationIn } from "../../support/esbuild.ts";
import { isInside } from "../../support/paths.ts";
import type { Compilation } from "../compilation.ts";
import type { InputError } from "./server-guard.ts";

const META_ENV = "import.meta.env";
const PROPERTY = /\b(?<object>import\.meta\.env|process\.env)(?:\??\.|\[["'`])(?<name>[a-zA-Z_]\w*)(?:["'`]\])?/g;
const DESTRUCTURING = /\{(?<names>[^{}]*)\}\s*=\s*(?<object>import\.meta\.env|process\.env)\b(?![.?[])/g;
const WHOLE_OBJECT = /import\.meta\.env(?!\??\.\w)/;
const FALLBACK = /^\s*(\?\?|\|\|)/;
const ALLOWS_FOR_NO_PROCESS = /typeof process\b|\.process\s*(\?\?|\|\|)?=[^=]|\b(var|let|const) process\b/;

/** A place in a script that seems to read a variable. */
interface Read {
  object: string;
  name: string;
  /** What the compiled code holds, if this is real code. */
  expression: string;
  index: number;
  hasFallback: boolean;
}

function* readsIn(source: string): Generator<Read> {
  for (const { 0: text, index, groups: { object = "", name = "" } = {} } of source.matchAll(PROPERTY)) {
    const hasFallback = FALLBACK.test(source.slice(index + text.length));
    yield { object, name, expression: `${object}.${name}`, index, hasFallback };
  }
  for (const { index, groups: { object = "", names = "" } = {} } of source.matchAll(DESTRUCTURING)) {
    for (const binding of names.split(",")) {
      const name = /^\s*(\w+)/.exec(binding)?.[1];
      if (name) yield { object, name, expression: object, index, hasFallback: binding.includes("=") };
    }
  }
}

/** Only a parser can tell an expression from the same words in a string. */
async function evaluates(code: string, expression: string): Promise<boolean> {
  const mark = "__mcpAppEnvRead";
  return (await esbuild.transform(code, { define: { [expression]: mark } })).code.includes(mark);
}

function errorOf({ object, name }: Read, envFile: string): InputError {
  const isPublic = PUBLIC_NAME.test(name);
  const publish = `If anyone may see it, name it PUBLIC_${name} in .env, and read ${META_ENV}.PUBLIC_${name}. If not, use it in a tool.`;
  if (object !== META_ENV) {
    return {
      cause: `${object}.${name} doesn't exist in a widget, which runs in the user's browser.`,
      fix: isPublic ? `Read ${META_ENV}.${name}.` : publish,
    };
  }
  if (isPublic) {
    return {
      cause: `${object}.${name} is not set in ${envFile} or the environment.`,
      fix: `Add ${name}= to ${envFile}, or give it a fallback: ${object}.${name} ?? "".`,
    };
  }
  return {
    cause: `${object}.${name} doesn't exist in a widget. Anyone can read a widget's HTML, so it gets only MODE, DEV, PROD, SSR and the variables that start with PUBLIC_ or VITE_.`,
    fix: name === "BASE_URL" ? "A widget has no address of its own. Import the file, which gives its URL." : publish,
  };
}

/** `import.meta.env`, as one compilation of a widget has it. */
export class WidgetEnv {
  /** For esbuild: each known variable is replaced where it is read, so a widget holds only those that it uses. */
  readonly define: Record<string, string>;
  readonly #values: Record<string, unknown>;
  readonly #compilation: Compilation;

  constructor(compilation: Compilation) {
    const { root, envFile } = compilation.project;
    const PROD = compilation.mode === "production";
    const MODE = PROD ? "production" : "development";
    this.#compilation = compilation;
    this.#values = { ...publicEnv(root, envFile), MODE, DEV: !PROD, PROD, SSR: false };
    const variables = Object.entries(this.#values).map(([name, value]) => [
      `${META_ENV}.${name}`,
      JSON.stringify(value),
    ]);
    this.define = { "process.env.NODE_ENV": JSON.stringify(MODE), ...Object.fromEntries(variables) };
  }

  /** Supplies the whole object to code that still needs it. It adds no line, so source maps stay true. */
  provideTo(code: string): string {
    if (!code.includes(META_ENV)) return code;
    // A variable that is still read by its name is one that isn't set.
    const values = WHOLE_OBJECT.test(code) ? this.#values : {};
    return `${META_ENV}=${JSON.stringify(values)};${code}`;
  }

  /** Records an error for each unavailable variable that one of the user's scripts reads. */
  async check(label: string, source: string, output: string): Promise<void> {
    const { project, page, inputs } = this.#compilation;
    if (source.includes(META_ENV)) inputs.add(join(project.root, ".env"));
    // Code that is shared with the server may read process.env in a function that only the server calls.
    const mayUseProcess =
      !isInside(project.widgetFolder, join(project.root, label)) ||
      [source, page.source].some((text) => ALLOWS_FOR_NO_PROCESS.test(text));
    const isFine = ({ object, name, hasFallback }: Read): boolean =>
      object === META_ENV
        ? Object.hasOwn(this.#values, name) || (hasFallback && PUBLIC_NAME.test(name))
        : mayUseProcess || name === "NODE_ENV";

    for (const read of readsIn(source)) {
      if (isFine(read) || !(await evaluates(output, read.expression))) continue;
      const { cause, fix } = errorOf(read, project.envFile);
      page.errors.push({ text: cause, location: locationIn(label, source, read.index), notes: [{ text: fix }] });
    }
  }
}
