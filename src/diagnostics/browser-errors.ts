// The one place where rules read the wording of browsers and of widgets' libraries, which give no codes.
import type { Explanation } from "./finding.ts";

/** The parts of a browser's error message that come from the code, best first. */
const ERROR_PARTS = [
  /^(?:\w*Error: )?(.+)/,
  /([\w$.]+) is not (?:defined|a function)/,
  /([\w$]+) is not a/,
  /\((?:reading|setting) '(.+)'\)/,
];
/** Errors whose message points away from their fix. */
const KNOWN_ERRORS: [RegExp, string][] = [
  [
    /\bExtApps(\.App)?\b.* (not defined|undefined)|variable: ExtApps/,
    "Put /*__EXT_APPS_BUNDLE__*/ in one of the widget's scripts: that defines ExtApps.",
  ],
  [
    /\b(process|Buffer|global|__dirname|__filename) is not defined|Dynamic require of/,
    "A widget runs in a browser, without Node's globals. Use import.meta.env for a public setting, or get the value from a tool.",
  ],
  [/^ReferenceError: [\w$]+ is not defined/, "Import or declare that name, or correct its spelling."],
  [
    /^DataCloneError/,
    "Send the host plain JSON, with no functions or reactive proxies. The actions of connectWidget() convert these for you.",
  ],
  [
    /^SecurityError.*(Storage|indexedDB|IDBFactory|cookie|caches)/,
    "A widget may have no storage. Catch the error, and keep the value with setViewState or on the server.",
  ],
];
/** How React Router, Vue Router and Angular say it. */
export const NO_ROUTE = /No routes? (matched location|matches URL)|No match found for location|NG04002/;
/** How Chromium refuses eval and WebAssembly. */
export const CSP_REFUSAL = /'unsafe-eval' is not an allowed source/;
/** How ext-apps itself warns of it. */
export const LATE_HANDLER = /^\[ext-apps\] "tool(input|result)" handler registered after connect/;

/** The fix for an error that a page threw, and what to look for in its sources. */
export function explainThrown(text: string, defaultFix: string): Omit<Explanation, "cause"> {
  return {
    fix: KNOWN_ERRORS.find(([pattern]) => pattern.test(text))?.[1] ?? defaultFix,
    sourceText: ERROR_PARTS.flatMap((pattern) => pattern.exec(text)?.[1] ?? []),
    errorText: text,
  };
}
