import type { Message } from "esbuild";
import type { Mistake } from "../../diagnostics/finding.ts";

/** esbuild's ids for CSS that a browser drops without a word. */
const DROPPED_CSS = ["css-syntax-error", "unsupported-css-property", "js-comment-in-css", "invalid-@import"];

export function cssWarnings(warnings: Message[]): Mistake[] {
  return warnings
    .filter(({ id }) => DROPPED_CSS.includes(id))
    .map(({ text, notes: [note], location }): Mistake => {
      // For an unclosed brace, the warning is at the end of the file, and its note is at the brace.
      const place = note?.location ?? location;
      const suggestion = location?.suggestion.match(/^[\w-]+$/) ? `Did you mean "${location.suggestion}"?` : undefined;
      return {
        rule: "css-syntax",
        severity: "warning",
        place: place ? { file: place.file, line: place.line } : undefined,
        cause: `${text}, in \`${place?.lineText.trim().slice(0, 80)}\`. Browsers skip CSS that they can't read.`,
        fix: suggestion ?? "Look for a missing brace, colon or semicolon there.",
      };
    });
}
