import { connectWidget } from "create-mcp-app/widget";
import { type Contact, navigate, pick, search, type Tool } from "./contacts.ts";

const widget = connectWidget<Tool>({ exclusive: "picker" });

function $<Found extends HTMLElement>(selector: string, within: ParentNode = document): Found {
  const found = within.querySelector<Found>(selector);
  if (!found) throw new Error(`index.html has no ${selector}`);
  return found;
}

const query = $<HTMLInputElement>("#search");
let pageNumber = 0;

function drawRow(contact: Contact): Node {
  const row = document.importNode($<HTMLTemplateElement>("#row").content, true);
  // textContent, never innerHTML: data must not turn into markup.
  $(".avatar", row).textContent = [...contact.name][0];
  $(".name", row).textContent = contact.name;
  $(".detail", row).textContent = `${contact.team} · ${contact.email}`;
  const button = $<HTMLButtonElement>("button", row);
  button.value = contact.id;
  button.onclick = async () => {
    $("#note").textContent = await pick(widget, contact);
  };
  return row;
}

function markPicked(): void {
  const { picked } = widget.state.viewState;
  for (const row of $("#list").querySelectorAll("button")) row.ariaCurrent = String(row.value === picked);
}

function showPage(number: number): void {
  pageNumber = number;
  const page = search(widget.state.data?.contacts ?? [], query.value, number);
  $("#list").replaceChildren(...page.contacts.map(drawRow));
  $("#note").textContent = page.summary;
  $("#previous").toggleAttribute("disabled", number === 0);
  $("#next").toggleAttribute("disabled", !page.hasNext);
  markPicked();
}

query.oninput = () => showPage(0);
$("#previous").onclick = () => showPage(pageNumber - 1);
$("#next").onclick = () => showPage(pageNumber + 1);
$("#picker").onkeydown = navigate;

widget.onData(() => showPage(0));
widget.subscribe((state) => {
  $("#status").textContent = state.superseded ? "A newer picker is open." : state.message;
  $("#status").dataset.status = state.status;
  $("#picker").hidden = state.status !== "ready";
  $("#picker").toggleAttribute("disabled", state.superseded);
  markPicked();
});
