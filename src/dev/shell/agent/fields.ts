import type { FieldClues, FieldValue } from "../frame-messages.ts";

const FIELDS =
  'input:not([type=hidden], [type=file]), textarea, select, details, [contenteditable]:not([contenteditable="false"])';
/** React and Vue number these in the order of rendering, so a new field takes its neighbour's. */
const GENERATED = /:r\w+:|«r\w+»|_r_\w+_|^v-\d+/i;

export function allFields(root: ParentNode = document): HTMLElement[] {
  return [...root.querySelectorAll<HTMLElement>("*")].flatMap((element) => [
    ...(element.matches(FIELDS) ? [element] : []),
    ...(element.shadowRoot ? allFields(element.shadowRoot) : []),
  ]);
}

function isChoice(element: Element): element is HTMLInputElement {
  return element.matches("input[type=checkbox], input[type=radio]");
}

/** Without what fields hold, which changes as the user types. */
function wordsIn(node: Node | null | undefined): string {
  if (!node || (node instanceof Element && node.matches(`${FIELDS}, script, style`))) return "";
  if (node instanceof Text) return node.data.trim();
  return [...node.childNodes].map(wordsIn).join("");
}

function labelOf(element: HTMLElement): string {
  const label = element instanceof HTMLDetailsElement ? element.querySelector("summary") : undefined;
  return element.getAttribute("aria-label") ?? wordsIn(label ?? (element as HTMLInputElement).labels?.[0]);
}

function nearbyText(element: HTMLElement): string {
  const parent = element.parentElement;
  const hasOwnRow = parent && parent !== document.body && parent.querySelectorAll(FIELDS).length === 1;
  if (hasOwnRow) return wordsIn(parent);
  return wordsIn(element.previousSibling) || wordsIn(element.previousElementSibling);
}

export function cluesOf(element: HTMLElement): FieldClues {
  const written = (attribute: string): string => {
    const value = element.getAttribute(attribute) ?? "";
    return GENERATED.test(value) ? "" : value;
  };
  const choice = isChoice(element) && element.hasAttribute("value") ? `=${element.value}` : "";
  const inputKind = isChoice(element) ? element.type : "text";
  return {
    kind: element instanceof HTMLInputElement ? inputKind : element.localName,
    id: written("id"),
    name: written("name") + choice,
    label: labelOf(element),
    placeholder: written("placeholder"),
    nearby: nearbyText(element),
  };
}

export function readField(element: HTMLElement): FieldValue {
  if (element instanceof HTMLDetailsElement) return { open: element.open };
  if (element instanceof HTMLSelectElement)
    return { selected: [...element.selectedOptions].map((option) => option.value) };
  if (isChoice(element)) return { checked: element.checked };
  return "value" in element ? { value: String(element.value) } : { html: element.innerHTML };
}

/** Sets a field as a user would, so that the widget's own state follows. */
export function writeField(element: HTMLElement, wanted: FieldValue): void {
  if (JSON.stringify(readField(element)) === JSON.stringify(wanted)) return;
  if (element instanceof HTMLDetailsElement) {
    element.open = wanted.open === true;
    return;
  }
  if (isChoice(element)) {
    // A radio button is cleared by choosing another.
    if (wanted.checked || element.type === "checkbox") element.click();
    return;
  }
  if (element instanceof HTMLSelectElement) {
    for (const option of element.options) option.selected = wanted.selected?.includes(option.value) === true;
  } else if (wanted.html !== undefined) {
    element.innerHTML = wanted.html;
  } else {
    // React ignores a value that goes through the setter it puts on the element itself.
    Reflect.set(Object.getPrototypeOf(element), "value", wanted.value, element);
  }
  for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}
