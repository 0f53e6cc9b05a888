// Finds the controls of a widget's page, from inside its frame, in the order in which check presses them.
import { ancestry, elementsIn, isVisible, selectorOf } from "../../../host/probe/elements.ts";
import { TAPPABLE } from "./tappable.ts";

export interface Control {
  /** The same for this control after a redraw, and in a fresh page. */
  key: string;
  /** Shared by the controls of one list or toolbar. */
  kind: string;
  /** For a control in a row of a list or table: shared by its copies in the other rows. */
  column?: string;
  /** As messages name it, such as `the button "Save"`. */
  label: string;
}

/** A click only focuses these, or opens a picker of the browser's. */
const FIELDS =
  "textarea, input:not([type=button], [type=submit], [type=reset], [type=image], [type=checkbox], [type=radio], [type=range])";
const DISABLED = ":disabled, [inert], [inert] *, [aria-disabled=true]";
const ROWS = "li, tr, [role=listitem], [role=row]";
const LEADS_AWAY = /^(https?:|mailto:|tel:|\/\/)/i;
const NOUNS: Record<string, string> = { a: "link", select: "menu", button: "button" };
const MAX_NAME = 40;

const elements = new Map<string, Element>();

const hasPointer = (element?: Element): boolean => !!element && getComputedStyle(element).cursor === "pointer";

function isControl(element: Element): boolean {
  if (element.matches(`html, body, ${FIELDS}, ${DISABLED}`)) return false;
  if (element.matches(`${TAPPABLE}, [onclick]`)) return true;
  if (element instanceof HTMLLabelElement && element.control && isVisible(element.control)) return false;
  // Listeners can't be listed, but an element that takes clicks says so with its cursor, which its children inherit.
  return hasPointer(element) && !hasPointer(ancestry(element)[1]);
}

function textOf(node: Node): string {
  if (node instanceof Text) return node.data;
  const isUnread = node instanceof Element && node.matches("select, style, [hidden], [aria-hidden=true]");
  return isUnread ? "" : [...node.childNodes].map(textOf).join(" ");
}

function nameOf(element: Element): string {
  const { labels, value, type } = element as Partial<HTMLInputElement>;
  const names = [
    element.ariaLabel,
    labels?.[0] && textOf(labels[0]),
    textOf(element),
    ["button", "submit", "reset"].includes(type ?? "") ? value : "",
    element.getAttribute("title"),
    element.querySelector("img")?.alt,
  ];
  const name = names.map((text) => text?.replace(/\s+/g, " ").trim()).find(Boolean) ?? "";
  return name.length > MAX_NAME ? `${name.slice(0, MAX_NAME)}…` : name;
}

function labelOf(element: Element, name: string): string {
  const noun = element.role ?? (element instanceof HTMLInputElement ? element.type : NOUNS[element.localName]);
  return name ? `the ${noun === "submit" ? "button" : (noun ?? "control")} "${name}"` : selectorOf(element);
}

/** Returns a function that counts how often it has had each text. */
function counter(): (text: string) => number {
  const counts = new Map<string, number>();
  return (text) => counts.set(text, (counts.get(text) ?? 0) + 1).get(text) ?? 0;
}

function list(): Control[] {
  const count = counter();
  elements.clear();
  return elementsIn(document)
    .filter((element) => isControl(element) && isVisible(element))
    .map((element) => {
      const kind = ancestry(element)
        .map(({ localName }) => localName)
        .join();
      const name = nameOf(element);
      // Without its digits, a button that shows a count stays the same button.
      const likeness = `${kind} ${name.replace(/\d+/g, "")}`;
      const key = `${likeness} ${count(likeness)}`;
      const column = element.closest(ROWS) && `${kind} ${[...(element.parentNode?.children ?? [])].indexOf(element)}`;
      elements.set(key, element);
      return { key, kind, column: column ?? undefined, label: labelOf(element, name) };
    });
}

/** Whether a click in its middle would reach it, and not a dialog or menu above it. */
function isOnTop(element: Element): boolean {
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const { x = -1, y = -1, width = 0, height = 0 } = element.getClientRects()[0] ?? {};
  const hit = (element.getRootNode() as Document | ShadowRoot).elementFromPoint(x + width / 2, y + height / 2);
  return element.contains(hit);
}

/** The first of these controls, from the latest list, that can be pressed now. */
function reachable({ controls, most }: { controls: Control[]; most: number }): Control[] {
  const found: Control[] = [];
  for (const control of controls)
    if (found.length < most && isOnTop(elements.get(control.key) as Element)) found.push(control);
  return found;
}

/** Returns the element to click. A `<select>` has no use for a click, so it gets its next option instead. */
function prepare(key: string): Element | undefined {
  const element = elements.get(key);
  if (element instanceof HTMLSelectElement) {
    const other = [...element.options].find(({ selected, disabled, value }) => !selected && !disabled && value);
    if (!other) return undefined;
    other.selected = true;
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
    return undefined;
  }
  // Following the link in this frame would end the page. A named window lets the probe still tell the two kinds apart.
  const leadsAway = element instanceof HTMLAnchorElement && LEADS_AWAY.test(element.getAttribute("href") ?? "");
  if (leadsAway && element.target !== "_blank") element.target = "mcp-app-check";
  return element;
}

const controls = { list, reachable, prepare };

declare global {
  interface Window {
    mcpAppControls: typeof controls;
  }
}

window.mcpAppControls = controls;
