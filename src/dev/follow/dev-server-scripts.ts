import type { Mistake } from "../../diagnostics/finding.ts";
import { webUrl } from "../../protocol/csp.ts";
import { isOwnMachine } from "../../protocol/loopback.ts";
import { inlineElements } from "./inline-elements.ts";

const SOURCE = /\ssrc\s*=\s*["']?([^"'\s>]+)/i;
const IMPORT = /^\s*import\s[^"']*["'](https?:[^"']+)/;

/** For a page that loads its scripts from this machine, as those of Vite's and Next's dev servers do. */
export function devServerMistake(html: string): Mistake | undefined {
  const origin = inlineElements(html)
    .map(({ startTag, text }) => webUrl((SOURCE.exec(startTag) ?? IMPORT.exec(text))?.[1] ?? ""))
    .find((url) => url && isOwnMachine(url.hostname))?.origin;
  if (!origin) return undefined;
  return {
    rule: "loopback-origin",
    severity: "warning",
    cause: `It loads its scripts from ${origin}, on this machine. Hosts block that unless the widget's csp lists it, and Claude blocks it even then.`,
    fix: 'Serve a page that holds its scripts, and build it on each save, as "vite build --watch" does with vite-plugin-singlefile.',
  };
}
