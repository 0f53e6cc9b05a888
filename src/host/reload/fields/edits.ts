// Records what the user changes in the page's fields.
import { isInPanel } from "../panel.ts";
import { currentTrigger } from "../trigger.ts";
import { describeField, FIELDS, type FieldValue, isChoice, isSameValue, readField, writeField } from "./fields.ts";
import { signatureOf } from "./match-fields.ts";
import { addedSince, pageContent } from "./page-content.ts";

/** A click on one of these goes to a field. */
const FIELD_CONTROLS = "input:not([type=button], [type=submit]), textarea, select, label, summary, [contenteditable]";

/** A page that is replaced gets these, and a widget may save on any of them. */
const LEAVING_EVENTS = ["change", "blur", "focusout", "visibilitychange", "beforeunload", "pagehide"];

export interface Edit {
  /** What the field held before. Unknown for a `select` that a script changed. */
  initial?: FieldValue;
  value: FieldValue;
  /** The value as plain text, if it was typed. */
  text?: string;
  /** Whether the field has had its `change` event. */
  isCommitted: boolean;
  /** What the user's clicks had added to the page by then, such as the heading of another record. */
  context: string[];
  signature: string;
  /** The text beside the field, before the edit could change it. */
  nearby: string;
}

const edits = new Map<HTMLElement, Edit>();
const valuesBeforeInput = new WeakMap<HTMLElement, FieldValue>();
/** The browser fires no `change` for a value that a script has set, so we do, when the user leaves the field. */
const awaitingChange = new WeakSet<HTMLElement>();
/** The page before the user first clicked or chose anything. */
let firstContent: Set<string> | undefined;
let contentBeforeChange: Set<string> | undefined;
let isFrozen = false;

/** The user's edit that a field holds. There is none once the widget has put another value there. */
export function editOf(element: HTMLElement, value = readField(element)): Edit | undefined {
  const holds = (edit: Edit): boolean => isSameValue(edit.value, value) && !isSameValue(edit.initial, value);
  const own = edits.get(element);
  if (own) return holds(own) ? own : undefined;
  // A framework may draw an edited field again as a new element.
  const isIdentifiable = element.matches("[id], [name]") || value.value !== undefined;
  for (const [old, edit] of edits) {
    if (!old.isConnected && isIdentifiable && holds(edit) && edit.signature === signatureOf(describeField(element)))
      return edit;
  }
  return undefined;
}

/** Puts an edit from an earlier version into a field, with its events unless the field has that value already. */
export function applyEdit(element: HTMLElement, edit: Edit): void {
  edit.signature = signatureOf(describeField(element));
  if (!isSameValue(readField(element), edit.value)) {
    writeField(element, edit.value, edit.isCommitted);
    if (!edit.isCommitted && edit.value.value !== undefined) awaitingChange.add(element);
  }
  edits.set(element, edit);
}

/** Call before the page is replaced. It would otherwise save a half-typed field as it loses the focus. */
export function freezeFields(): void {
  isFrozen = true;
}

function valueBefore(element: HTMLElement): FieldValue | undefined {
  if (element instanceof HTMLDetailsElement) return { open: !element.open };
  if (isChoice(element)) return { checked: !element.checked };
  const known = valuesBeforeInput.get(element) ?? edits.get(element)?.value;
  return known ?? ("defaultValue" in element ? { value: String(element.defaultValue) } : undefined);
}

function textOf(element: HTMLElement): string | undefined {
  // biome-ignore lint/performance/useDomNodeTextContent: only innerText keeps the line breaks.
  if (element.isContentEditable) return element.innerText;
  if (!element.matches("input, textarea") || isChoice(element)) return undefined;
  const { type, value } = element as HTMLInputElement;
  return type === "password" ? "•".repeat(value.length) : value;
}

function recordEdit(element: HTMLElement): void {
  const initial = valueBefore(element);
  valuesBeforeInput.delete(element);
  const descriptor = describeField(element);
  const start = (initial && editOf(element, initial)) ?? {
    initial,
    context: firstContent ? addedSince(firstContent, element) : [],
    nearby: descriptor.nearby,
  };
  const now = { value: readField(element), text: textOf(element), signature: signatureOf(descriptor) };
  edits.set(element, { ...start, ...now, isCommitted: false });
  if (element.matches("select, [type=radio]")) firstContent ??= pageContent(element);
}

/** Runs after the widget's own handlers, which may have formatted the text, or saved it and opened the next record. */
function followFormatting(element: HTMLElement, { type }: Event): void {
  const edit = edits.get(element);
  if (!edit || isSameValue(edit.value, readField(element))) return;
  Object.assign(edit, { value: readField(element), text: textOf(element) });
  if (type === "change" && contentBeforeChange)
    edit.context = [...edit.context, ...addedSince(contentBeforeChange, element)];
}

function listen(types: string[], listener: (target: HTMLElement, event: Event) => void, capture = true): void {
  function handle(event: Event): void {
    const [target] = event.composedPath();
    if (target instanceof Element && !isInPanel(event)) listener(target as HTMLElement, event);
  }
  for (const type of types) addEventListener(type, handle, capture);
}

export function trackEdits(): void {
  for (const type of LEAVING_EVENTS)
    addEventListener(type, (event) => isFrozen && event.stopImmediatePropagation(), true);
  listen(["focusin", "pointerdown", "keydown", "beforeinput"], (target) => {
    if (target.matches(FIELDS)) valuesBeforeInput.set(target, readField(target));
  });
  listen(["pointerdown", "keydown"], (target, event) => {
    const isTyping =
      target.closest(FIELD_CONTROLS) && !/^(Enter|ArrowUp|ArrowDown)$/.test((event as KeyboardEvent).key);
    if (!isTyping) firstContent ??= pageContent();
  });
  listen(["input"], (target) => target.matches(FIELDS) && recordEdit(target));
  // A `details` that starts open fires this too.
  listen(["toggle"], (target) => target.matches("details") && currentTrigger().hasInteracted && recordEdit(target));
  listen(["change"], (target) => {
    awaitingChange.delete(target);
    const edit = edits.get(target);
    if (edit) edit.isCommitted = true;
    contentBeforeChange = edit?.text ? pageContent() : undefined;
  });
  listen(["blur"], (target) => {
    if (awaitingChange.has(target) && editOf(target)) target.dispatchEvent(new Event("change", { bubbles: true }));
  });
  listen(["input", "change"], followFormatting, false);
}
