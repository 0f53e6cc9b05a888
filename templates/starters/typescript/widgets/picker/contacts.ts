import { connectWidget, keepFocus, type ToolOutput, type WidgetState } from "create-mcp-app/widget";
// Types only, so no server code reaches the page. Rename a field in the tool, and the widget stops type-checking.
import type { pickContact } from "../../src/tools/pick-contact.ts";

export type Tool = typeof pickContact;
export type Contact = ToolOutput<Tool>["contacts"][number];
/** In view state, so that the picker comes back as the user left it. */
type Kept = { query?: string; page?: number; picked?: string; outcome?: string };

export const widget = connectWidget<Tool>({ exclusive: "picker", about: ({ filter }) => filter });
keepFocus();

// Pages, because a list that scrolls inside a chat traps the wheel.
const PAGE_SIZE = 5;

const fold = (text: string): string =>
  text
    .normalize("NFD")
    .replace(/\p{Mark}/gu, "")
    .toLowerCase();

/** All that the picker draws. */
export function viewOf({ data, message, superseded, viewState }: WidgetState<Tool>) {
  const { query = data?.filter ?? "", page = 0, picked, outcome }: Kept = viewState;
  const words = fold(query).split(/\s+/);
  const isMatch = ({ name, team, email }: Contact) =>
    words.every((word) => fold(`${name} ${team} ${email}`).includes(word));
  const matches = data?.contacts.filter(isMatch) ?? [];
  const start = page * PAGE_SIZE;
  const contacts = matches.slice(start, start + PAGE_SIZE);
  const range = contacts.length ? `${start + 1}–${start + contacts.length} of ${matches.length}` : "No contacts found.";
  const note = outcome ?? (superseded ? "A newer picker is open." : message);
  const isLocked = superseded || picked !== undefined;
  return { query, page, picked, contacts, range, note, isLocked, hasNext: start + PAGE_SIZE < matches.length };
}

export const search = (query: string): void => widget.setViewState({ query, page: 0 });
export const turnTo = (page: number): void => widget.setViewState({ page });

export async function pick({ id, name, email }: Contact, click: { detail: number }): Promise<void> {
  // The second click of a double click may land on a row that has just moved under the pointer.
  if (click.detail > 1 || viewOf(widget.state).isLocked) return;
  widget.setViewState({ picked: id, outcome: `Picked ${name}.` });
  const { advice } = await widget.tellModel(`I picked ${name} (${email}).`);
  widget.setViewState({ outcome: `Picked ${name}. ${advice}` });
}

/** Arrow keys move through the search box and the rows. Enter in the search box picks the only match. */
export function navigate(event: KeyboardEvent): void {
  const stops = [...document.querySelectorAll<HTMLElement>("[type=search], .option")];
  const at = stops.indexOf(event.target as HTMLElement);
  if (event.key === "Enter" && at === 0 && stops.length === 2 && !event.isComposing) stops[1].click();
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  event.preventDefault();
  stops[at + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
}
