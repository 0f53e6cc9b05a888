import { PLACEHOLDER_PATTERN } from "../rules/constants.ts";
import { locationIn } from "../support/esbuild.ts";
import type { Compilation } from "./compilation.ts";
import { EXT_APPS } from "./libraries.ts";

const LOADS_A_FILE =
  /new\s+(?:Shared)?Worker\(\s*(["'`])(?![a-z]+:)([^"'`$]+)\1|new\s+URL\(\s*(["'`])(?![a-z]+:)([^"'`$]+)\3\s*,\s*import\.meta\.url/g;

/** Looks in one of the user's scripts for what esbuild passes over: the placeholder, and files loaded at run time. */
export async function scanScript(
  compilation: Compilation,
  label: string,
  source: string,
  output: string,
): Promise<void> {
  await compilation.env.check(label, source, output);
  if (PLACEHOLDER_PATTERN.test(source)) compilation.shared.add(EXT_APPS);
  for (const match of source.matchAll(LOADS_A_FILE)) {
    const path = match[2] ?? match[4] ?? "";
    // What is only in a comment, or in unused code, is not in the output.
    if (!output.includes(`("${path}"`)) continue;
    const location = locationIn(label, source, match.index);
    const fix = /Worker/.test(match[0] + location.lineText)
      ? "Hosts don't run workers. Import that code into the page, or run it in a tool on the server."
      : `Import it, which gives a data URL: import url from "${path}".`;
    compilation.page.faults.push({
      text: `Cannot inline "${path}": it would be fetched at run time.`,
      location,
      notes: [{ text: fix }],
    });
  }
}
