import type { ToolOutput, Widget } from "create-mcp-app/widget";
// Types only, so no server code reaches the page. Rename a field in the tool, and the widget stops type-checking.
import type { pickContact } from "../../src/tools/pick-contact.ts";

export type Tool = typeof pickContact;
export type Contact = ToolOutput<Tool>["contacts"][number];

export interface Page {
  contacts: Contact[];
  summary: string;
  hasNext: boolean;
}

// Pages, because a list that scrolls inside a chat traps the wheel.
const PAGE_SIZE = 5;

const fold = (text: string): string =>
  text
    .normalize("NFD")
    .replace(/\p{Mark}/gu, "")
    .toLowerCase();

export function search(all: Contact[], query: string, pageNumber: number): Page {
  const matches = all.filter(({ name, team, email }) => fold(`${name} ${team} ${email}`).includes(fold(query.trim())));
  const start = pageNumber * PAGE_SIZE;
  const contacts = matches.slice(start, start + PAGE_SIZE);
  const summary = contacts.length
    ? `${start + 1}–${start + contacts.length} of ${matches.length}`
    : "No contacts found.";
  return { contacts, summary, hasNext: start + PAGE_SIZE < matches.length };
}

/** Tells the model of the choice, and gives a note for the user. */
export async function pick(widget: Widget<Tool>, { id, name, email }: Contact): Promise<string> {
  const before = widget.state.viewState.picked;
  try {
    widget.setViewState({ picked: id });
    if (id !== before) await widget.sendMessage(`I picked ${name} (${email}).`);
    return `Picked ${name}.`;
  } catch (error) {
    widget.setViewState({ picked: before });
    return (error as Error).message;
  }
}

/** Arrow keys move through the search box and the rows. Enter in the search box picks the first row. */
export function navigate(event: KeyboardEvent): void {
  const stops = [...document.querySelectorAll<HTMLElement>("[type=search], .option")];
  const at = stops.indexOf(event.target as HTMLElement);
  if (event.key === "Enter" && at === 0 && !event.isComposing) stops[1]?.click();
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  event.preventDefault();
  stops[at + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
}
