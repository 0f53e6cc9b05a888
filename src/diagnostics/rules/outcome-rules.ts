// What a person would see is wrong with a widget, whatever its cause.
import { deadline } from "../../protocol/deadline.ts";
import type { Explanation, Finding, Mistake } from "../finding.ts";
import { explainLoadFailure } from "../load-failures.ts";

/** Allows for a widget that fetches more before it draws. */
export const IGNORED_RESULT_MS = deadline("ignoredResult", 3000);

/** A piece of the page's text. `name` is the nearest id or class, to find its place by. */
export interface Excerpt {
  shown: string;
  selector: string;
  name?: string;
}

export type Side = "top" | "right" | "bottom" | "left";

const quoted = ({ shown, selector }: Excerpt): string => `${JSON.stringify(shown)} in ${selector}`;
const namesOf = ({ name }: Excerpt): string[] => (name ? [`#${name}`, `.${name}`, `"${name}"`, name] : []);

/** Entries of the page rules. */
export const OUTCOME_RULES = {
  "ignored-result": (_nothing: object): Explanation => ({
    severity: "warning",
    cause: `The widget got a result with data, and ${IGNORED_RESULT_MS / 1000} s later its page had not changed.`,
    fix: 'The result comes after the page has started, so draw when it arrives: in onData, ontoolresult or a listener for "openai:set_globals". Check the names of the fields too.',
    sourceText: ["toolOutput", "onData", "ontoolresult"],
  }),
  "unreadable-text": (seen: Excerpt & { theme: string; color: string; background: string }): Explanation => ({
    cause: `In the ${seen.theme} theme, ${quoted(seen)} can't be read: it is ${seen.color} on ${seen.background}.`,
    fix: "Set a text's colour and its background together, for each theme: with the host's variables, such as var(--color-text-primary), or with light-dark(). The root's color-scheme must follow the theme.",
    sourceText: [seen.color, seen.background, ...namesOf(seen), seen.shown],
    group: seen.theme,
  }),
  "broken-value": (seen: Excerpt & { word: string }): Explanation => ({
    cause: `The widget shows ${quoted(seen)}, but its data has no "${seen.word}".`,
    fix: "Compare the fields that the widget reads with the tool's result: one is missing, renamed or of another type.",
    sourceText: namesOf(seen),
    group: seen.word,
  }),
  "clipped-content": (seen: Excerpt & { side: Side }): Explanation => ({
    severity: "warning",
    cause: `${quoted(seen)} lies beyond the ${seen.side} edge of the frame, which fits only what is in the page's normal flow.`,
    fix:
      seen.side === "bottom"
        ? "Put it in the flow, and remove any fixed height around it. For a menu or popover, connectWidget() grows the frame."
        : "Open it towards the middle of the widget, or put it in the flow.",
    sourceText: [...namesOf(seen), seen.shown],
    group: "clipped-content",
  }),
  "failed-load": ({ url, reason }: { url: string; reason?: string }): Explanation => {
    const { why, fix } = explainLoadFailure(reason);
    const { origin, host } = new URL(url);
    return {
      severity: "warning",
      cause: `The CSP allows ${url.slice(0, 200)}, but it failed to load: ${why}`,
      fix,
      sourceText: [url, host],
      errorText: reason,
      group: origin,
    };
  },
};

/** `symptom` is what went wrong only while storage threw. */
export function needsStorage({ cause, place, detail, sourceText = [] }: Finding): Mistake {
  return {
    rule: "needs-storage",
    severity: "warning",
    cause: `The widget fails where storage throws, as in some hosts and with third-party cookies blocked. ${cause}`,
    fix: 'Put each use of storage in try/catch, and keep the value with setViewState or on the server. The fault "no-storage" imitates such a host.',
    place,
    detail,
    sourceText: ["localStorage", "sessionStorage", "indexedDB", "document.cookie", ...sourceText],
    group: "needs-storage",
  };
}
