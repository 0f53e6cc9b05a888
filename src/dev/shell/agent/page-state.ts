import type { Field, PageState } from "../frame-messages.ts";
import { allFields, cluesOf, readField, writeField } from "./fields.ts";
import { hasBeenTouched } from "./initiative.ts";
import { likenessOf, matchFields } from "./match-fields.ts";

/** How many versions in a row may lack a field before its value is let go. */
const MOST_FORMS = 20;

const editedElements = new WeakSet<EventTarget>();
/** A framework may draw an edited field again as a new element. */
const editedLikenesses = new Set<string>();
const scrolled = new Set<string>();
/** What has found no place in this version yet. It goes on to the next, so that a broken save loses nothing. */
let pending: PageState = { forms: [], scrolls: {} };

function selectorOf(element: Element): string {
  if (element.id) return `#${CSS.escape(element.id)}`;
  const parent = element.parentElement;
  if (!parent) return ":root";
  const position = [...parent.children].filter((sibling) => sibling.localName === element.localName).indexOf(element);
  return `${selectorOf(parent)} > ${CSS.escape(element.localName)}:nth-of-type(${position + 1})`;
}

function noteEdit(element: HTMLElement): void {
  editedElements.add(element);
  const clues = cluesOf(element);
  if (clues.id || clues.name) editedLikenesses.add(likenessOf(clues));
}

export function trackPageState(): void {
  const listen = (type: string, listener: (event: Event) => void): void =>
    addEventListener(type, listener, { capture: true, passive: true });
  for (const type of ["input", "change", "toggle"]) {
    listen(type, (event) => {
      const [target] = event.composedPath();
      if (target instanceof HTMLElement) noteEdit(target);
    });
  }
  listen("scroll", ({ target }) => scrolled.add(target instanceof Element ? selectorOf(target) : ":root"));
  // Once the user types anew, older text would come as a surprise.
  listen("beforeinput", () => pending.forms.splice(0));
}

function scrollerAt(selector: string): Element | null {
  return selector === ":root" ? document.scrollingElement : document.querySelector(selector);
}

function captureField(element: HTMLElement): Field {
  const field: Field = { clues: cluesOf(element) };
  if (editedElements.has(element) || editedLikenesses.has(likenessOf(field.clues))) field.value = readField(element);
  if ((element.getRootNode() as Document).activeElement === element) {
    const { selectionStart: start, selectionEnd: end } = element as HTMLInputElement;
    field.focus = { selection: typeof start === "number" ? [start, end ?? start] : undefined };
  }
  return field;
}

function isWaiting({ value, focus }: Field): boolean {
  return value !== undefined || focus !== undefined;
}

export function capturePageState(): PageState {
  const form = allFields().map(captureField);
  const scrolls = { ...pending.scrolls };
  for (const selector of scrolled) {
    const box = scrollerAt(selector);
    if (box) scrolls[selector] = [box.scrollLeft, box.scrollTop];
  }
  const active = document.activeElement;
  const isOtherFocused = active && active !== document.body && !form.some(({ focus }) => focus);
  return {
    forms: [form, ...pending.forms].filter((fields) => fields.some(isWaiting)).slice(0, MOST_FORMS),
    scrolls,
    focus: isOtherFocused ? selectorOf(active) : undefined,
  };
}

function restoreField(element: HTMLElement, field: Field): void {
  const { value, focus } = field;
  field.value = undefined;
  if (value && !editedElements.has(element)) {
    noteEdit(element);
    writeField(element, value);
  }
  if (!focus) return;
  element.focus({ preventScroll: true });
  const input = element as HTMLInputElement;
  if (focus.selection && typeof input.selectionStart === "number") input.setSelectionRange(...focus.selection);
  // A field that is still hidden takes no focus.
  if ((element.getRootNode() as Document).activeElement === element) field.focus = undefined;
}

/** Gives whether a value is left over although there are fields that it may belong in. */
function restoreForm(form: Field[]): boolean {
  const elements = new Map(allFields().map((element) => [cluesOf(element), element]));
  const matches = matchFields(
    form.map(({ clues }) => clues),
    [...elements.keys()],
  );
  for (const field of form.filter(isWaiting)) {
    const match = matches.get(field.clues);
    const element = match && elements.get(match);
    if (element) restoreField(element, field);
  }
  const likenesses = new Set([...elements.keys()].map(likenessOf));
  return form.some(({ value, clues }) => value && likenesses.has(likenessOf(clues)));
}

function restoreScrolls(): void {
  for (const [selector, [left, top]] of Object.entries(pending.scrolls)) {
    const box = scrollerAt(selector);
    if (!box) continue;
    box.scrollTo({ left, top, behavior: "instant" });
    if (Math.abs(box.scrollTop - top) >= 1 || Math.abs(box.scrollLeft - left) >= 1) continue;
    scrolled.add(selector);
    delete pending.scrolls[selector];
  }
}

function restoreFocus(): void {
  const element = pending.focus ? document.querySelector<HTMLElement>(pending.focus) : null;
  element?.focus({ preventScroll: true });
  if (element === document.activeElement) pending.focus = undefined;
}

/** Puts each thing back as soon as the page draws a place for it, until the user takes over. */
export function restorePageState(state: PageState, onAmbiguity: () => void): void {
  pending = state;
  const observer = new MutationObserver(attempt);
  function attempt(): void {
    if (hasBeenTouched()) {
      observer.disconnect();
      return;
    }
    if (pending.forms.map(restoreForm).includes(true)) onAmbiguity();
    pending.forms = pending.forms.filter((form) => form.some(isWaiting));
    restoreScrolls();
    restoreFocus();
    if (pending.forms.length + Object.keys(pending.scrolls).length === 0 && !pending.focus) observer.disconnect();
  }
  observer.observe(document, { childList: true, subtree: true, attributes: true });
  attempt();
}
