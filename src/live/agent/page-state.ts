import type { FieldState, PageState } from "../frame-messages.ts";

/** How long a restore waits for elements that the widget draws late. */
const RESTORE_WINDOW_MS = 2000;

const edited = new Set<string>();
const scrolled = new Set<string>();

function selectorOf(element: Element): string {
  if (element.id) return `#${CSS.escape(element.id)}`;
  const name = element.getAttribute("name");
  const choice = element.matches("[type=radio][value], [type=checkbox][value]")
    ? `[value="${CSS.escape(element.getAttribute("value") ?? "")}"]`
    : "";
  const named = name && `${element.localName}[name="${CSS.escape(name)}"]${choice}`;
  if (named && document.querySelectorAll(named).length === 1) return named;
  const parent = element.parentElement;
  if (!parent) return ":root";
  const position = [...parent.children].filter((sibling) => sibling.localName === element.localName).indexOf(element);
  return `${selectorOf(parent)} > ${CSS.escape(element.localName)}:nth-of-type(${position + 1})`;
}

export function trackPageState(): void {
  const track = (type: string, selectors: Set<string>): void =>
    addEventListener(type, ({ target }) => selectors.add(target instanceof Element ? selectorOf(target) : ":root"), {
      capture: true,
      passive: true,
    });
  for (const type of ["input", "change", "toggle"]) track(type, edited);
  track("scroll", scrolled);
}

function fieldState(element: Element | null): FieldState | undefined {
  if (element instanceof HTMLDetailsElement) return { open: element.open };
  if (element instanceof HTMLSelectElement)
    return { selected: [...element.selectedOptions].map((option) => option.value) };
  if (element instanceof HTMLTextAreaElement) return { value: element.value };
  if (!(element instanceof HTMLInputElement) || element.type === "file") return undefined;
  return ["checkbox", "radio"].includes(element.type) ? { checked: element.checked } : { value: element.value };
}

function scroller(element: Element): Element {
  return element === document.documentElement ? (document.scrollingElement ?? element) : element;
}

export function capturePageState(): PageState {
  const state: PageState = { fields: {}, scrolls: {} };
  for (const selector of edited) {
    const field = fieldState(document.querySelector(selector));
    if (field) state.fields[selector] = field;
  }
  for (const selector of scrolled) {
    const element = document.querySelector(selector);
    if (element) state.scrolls[selector] = [scroller(element).scrollLeft, scroller(element).scrollTop];
  }
  const active = document.activeElement as HTMLInputElement | null;
  if (active && active !== document.body) {
    const { selectionStart: start, selectionEnd: end } = active;
    state.focus = {
      selector: selectorOf(active),
      selection: typeof start === "number" ? [start, end ?? start] : undefined,
    };
  }
  return state;
}

/** Sets a field as a user would, so that the widget's own state follows. */
function setField(element: Element, wanted: FieldState): void {
  const now = fieldState(element);
  if (!now || Object.keys(now).join() !== Object.keys(wanted).join() || JSON.stringify(now) === JSON.stringify(wanted))
    return;
  if (element instanceof HTMLDetailsElement) element.open = wanted.open === true;
  else if (wanted.checked !== undefined) {
    // A radio button is cleared by choosing another.
    if (wanted.checked || element.matches("[type=checkbox]")) (element as HTMLElement).click();
  } else {
    if (element instanceof HTMLSelectElement) {
      for (const option of element.options) option.selected = wanted.selected?.includes(option.value) === true;
    } else {
      // React ignores a value that goes through the setter it puts on the element itself.
      Reflect.set(Object.getPrototypeOf(element), "value", wanted.value, element);
    }
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
  }
}

type Step = [selector: string, apply: (element: HTMLInputElement) => boolean];

function stepsFor({ fields, scrolls, focus }: PageState, whileEditing: (edit: () => void) => void): Step[] {
  const fieldSteps = Object.entries(fields).map(
    ([selector, field]): Step => [
      selector,
      (element) => {
        edited.add(selector);
        whileEditing(() => setField(element, field));
        return true;
      },
    ],
  );
  const scrollSteps = Object.entries(scrolls).map(
    ([selector, [left, top]]): Step => [
      selector,
      (element) => {
        const box = scroller(element);
        scrolled.add(selector);
        box.scrollTo({ left, top, behavior: "instant" });
        return Math.abs(box.scrollTop - top) < 1 && Math.abs(box.scrollLeft - left) < 1;
      },
    ],
  );
  const focusSteps = (focus ? [focus] : []).map(
    ({ selector, selection }): Step => [
      selector,
      (element) => {
        element.focus({ preventScroll: true });
        if (selection && typeof element.selectionStart === "number") element.setSelectionRange(...selection);
        return document.activeElement === element;
      },
    ],
  );
  return [...fieldSteps, ...scrollSteps, ...focusSteps];
}

export function restorePageState(state: PageState, whileEditing: (edit: () => void) => void): void {
  let steps = stepsFor(state, whileEditing);
  const observer = new MutationObserver(attempt);
  const stop = (): void => observer.disconnect();
  function attempt(): void {
    steps = steps.filter(([selector, apply]) => {
      const element = document.querySelector<HTMLInputElement>(selector);
      return !element || !apply(element);
    });
    if (steps.length === 0) stop();
  }
  observer.observe(document, { childList: true, subtree: true, attributes: true });
  setTimeout(stop, RESTORE_WINDOW_MS);
  for (const type of ["pointerdown", "keydown", "wheel"])
    addEventListener(type, stop, { capture: true, once: true, passive: true });
  attempt();
}
