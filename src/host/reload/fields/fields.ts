export interface FieldValue {
  value?: string;
  checked?: boolean;
  selected?: string[];
  open?: boolean;
  html?: string;
}

/** What identifies a field in a page whose source has changed. A part that it lacks is "". */
export interface FieldDescriptor {
  /** Its tag and type. */
  kind: string;
  id: string;
  name: string;
  label: string;
  placeholder: string;
  /** The text beside it. */
  nearby: string;
}

export const FIELDS =
  'input:not([type=hidden], [type=file]), textarea, select, details, [contenteditable]:not([contenteditable="false"])';
/** React and Vue number these in the order of rendering, so a new field takes its neighbour's. */
const GENERATED = /:r\w+:|«r\w+»|_r_\w+_|^v-\d+/i;

/** The body's elements, with those in shadow roots. */
export function allElements(root: ParentNode | null = document.body): HTMLElement[] {
  return [...(root?.querySelectorAll<HTMLElement>("*") ?? [])].flatMap((element) => [
    element,
    ...allElements(element.shadowRoot),
  ]);
}

export function allFields(): HTMLElement[] {
  return allElements().filter((element) => element.matches(FIELDS));
}

export function isVisible(element: Element): boolean {
  return element.checkVisibility({ visibilityProperty: true });
}

/** Whether the user could change it now. A styled checkbox is often hidden, and changed through its label. */
export function isEditable(element: HTMLElement): boolean {
  const labels = isChoice(element) ? [...(element.labels ?? [])] : [];
  return !element.matches(":disabled, [readonly]") && [element, ...labels].some(isVisible);
}

export function isSameValue(a: FieldValue | undefined, b: FieldValue | undefined): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

export function isChoice(element: Element): element is HTMLInputElement {
  return element.matches("input[type=checkbox], input[type=radio]");
}

/** Without what fields hold, which changes as the user types. */
function staticText(node: Node | null | undefined): string {
  if (!node || (node instanceof Element && node.matches(`${FIELDS}, script, style`))) return "";
  if (node instanceof Text) return node.data.trim();
  return [...node.childNodes].map(staticText).join("");
}

function labelOf(element: HTMLElement): string {
  const label = element instanceof HTMLDetailsElement ? element.querySelector("summary") : undefined;
  return element.getAttribute("aria-label") ?? staticText(label ?? (element as HTMLInputElement).labels?.[0]);
}

function nearbyText(element: HTMLElement): string {
  const parent = element.parentElement;
  const hasOwnRow = parent && parent !== document.body && parent.querySelectorAll(FIELDS).length === 1;
  if (hasOwnRow) return staticText(parent);
  return staticText(element.previousSibling) || staticText(element.previousElementSibling);
}

export function describeField(element: HTMLElement): FieldDescriptor {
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

/** Sets a field as the user did, so that the widget's own state follows. Half-typed text gets no `change` event. */
export function writeField(element: HTMLElement, wanted: FieldValue, isCommitted: boolean): void {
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
    const offered = [...element.options].map((option) => option.value);
    if (!wanted.selected?.every((value) => offered.includes(value))) return;
    for (const option of element.options) option.selected = wanted.selected?.includes(option.value) === true;
  } else if (wanted.html !== undefined) {
    element.innerHTML = wanted.html;
  } else {
    // React ignores a value that goes through the setter it puts on the element itself.
    Reflect.set(Object.getPrototypeOf(element), "value", wanted.value, element);
  }
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  if (isCommitted) element.dispatchEvent(new Event("change", { bubbles: true }));
}
