// One field may serve several records. What the page shows around it is the only sign of which record is open.
import { allElements, FIELDS, isVisible, readField } from "./fields.ts";

const STATE_ATTRIBUTES = ["class", "aria-current", "aria-selected", "aria-pressed"];
const EXCERPT_CHARACTERS = 40;

function contentOf(element: HTMLElement): string[] {
  if (element.matches("input, textarea, select"))
    return [JSON.stringify([element.getAttribute("name"), readField(element)])];
  if (!isVisible(element) || element.isContentEditable) return [];
  const facts = [...element.childNodes].flatMap((node) => (node instanceof Text && node.data.trim()) || []);
  // A field's label and wrappers change their classes with its focus.
  if (element.matches("label") || element.querySelector(FIELDS)) return facts;
  const states = STATE_ATTRIBUTES.flatMap((name) => element.getAttribute(name) || []);
  return [...facts, ...states.map((state) => `${state} ${element.textContent?.slice(0, EXCERPT_CHARACTERS)}`)];
}

/** The page's visible texts, field values and marks of selection. Repeats are numbered, so that each one counts. */
export function pageContent(except?: HTMLElement): Set<string> {
  const counts = new Map<string, number>();
  const facts = allElements().flatMap((element) => (element === except ? [] : contentOf(element)));
  return new Set(
    facts.map((fact) => {
      counts.set(fact, (counts.get(fact) ?? 0) + 1);
      return `${counts.get(fact)} ${fact}`;
    }),
  );
}

export function addedSince(earlier: Set<string>, except?: HTMLElement): string[] {
  return [...pageContent(except)].filter((fact) => !earlier.has(fact));
}
