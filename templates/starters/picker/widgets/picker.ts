import { connectWidget, keepFocus, type ToolOutput } from "create-mcp-app/widget";
// Types only, so no server code reaches the page. Rename a field in the tool, and the widget stops type-checking.
import type { pickContact } from "../src/tools/pick-contact.ts";

type Contact = ToolOutput<typeof pickContact>["contacts"][number];
/** In view state, so that the picker comes back as the user left it. */
type Kept = { query?: string; page?: number; picked?: string; outcome?: string };

// The page's placeholder gives the official ExtApps. connectWidget adds the theme, the states and safe replays.
declare const ExtApps: typeof import("@modelcontextprotocol/ext-apps");
const app = new ExtApps.App({ name: "picker", version: "1.0.0" });
const widget = connectWidget<typeof pickContact>({ app, exclusive: "picker", about: ({ filter }) => filter });
keepFocus();

// Pages, because a list that scrolls inside a chat traps the wheel.
const PAGE_SIZE = 5;
const $ = <Found = HTMLElement>(selector: string, within: ParentNode = document) =>
  within.querySelector(selector) as Found;
const search = $<HTMLInputElement>("#search");
const kept = (): Kept => widget.state.viewState;
const fold = (text: string) =>
  text
    .normalize("NFD")
    .replace(/\p{Mark}/gu, "")
    .toLowerCase();

function show(change: Kept) {
  widget.setViewState({ query: search.value, ...change });
  drawList();
}

function drawList() {
  const { page = 0 } = kept();
  const words = fold(search.value).split(/\s+/);
  const isMatch = ({ name, team, email }: Contact) =>
    words.every((word) => fold(`${name} ${team} ${email}`).includes(word));
  const matches = widget.state.data?.contacts.filter(isMatch) ?? [];
  const start = page * PAGE_SIZE;
  const shown = matches.slice(start, start + PAGE_SIZE);
  const range = `${start + 1}–${start + shown.length} of ${matches.length}`;
  $("#list").replaceChildren(...shown.map(drawRow));
  $("#note").textContent = shown.length ? range : "No contacts found.";
  $<HTMLButtonElement>("#previous").disabled = start === 0;
  $<HTMLButtonElement>("#next").disabled = start + PAGE_SIZE >= matches.length;
  $("#previous").onclick = () => show({ page: page - 1 });
  $("#next").onclick = () => show({ page: page + 1 });
}

function drawRow(contact: Contact) {
  const row = document.importNode($<HTMLTemplateElement>("#row").content, true);
  // textContent, never innerHTML: data must not turn into markup.
  $(".avatar", row).textContent = [...contact.name][0];
  $(".name", row).textContent = contact.name;
  $(".detail", row).textContent = `${contact.team} · ${contact.email}`;
  $("button", row).ariaCurrent = String(contact.id === kept().picked);
  // The second click of a double click may land on a row that has just moved under the pointer.
  $("button", row).onclick = ({ detail }) => detail < 2 && pick(contact);
  return row;
}

async function pick({ id, name, email }: Contact) {
  show({ picked: id, outcome: `Picked ${name}.` });
  const { advice } = await widget.tellModel(`I picked ${name} (${email}).`);
  widget.setViewState({ outcome: `Picked ${name}. ${advice}` });
}

search.oninput = () => show({ page: 0 });
$("#picker").onkeydown = (event) => {
  const stops = [...document.querySelectorAll<HTMLElement>("#search, .option")];
  const isOnlyMatch = event.target === stops[0] && stops.length === 2;
  if (event.key === "Enter" && isOnlyMatch && !event.isComposing) $(".option").click();
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  stops[stops.indexOf(event.target as HTMLElement) + step]?.focus();
};

widget.onData(({ filter = "" }) => {
  search.value = kept().query ?? filter;
  drawList();
});
widget.subscribe(({ status, message, superseded }) => {
  const { outcome, picked } = kept();
  $("#status").textContent = outcome ?? (superseded ? "A newer picker is open." : message);
  $("#status").dataset.status = status;
  $("#picker").hidden = status !== "ready";
  $<HTMLFieldSetElement>("#picker").disabled = superseded || picked !== undefined;
});
