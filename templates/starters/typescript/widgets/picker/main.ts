import { type Contact, navigate, pick, search, turnTo, viewOf, widget } from "./contacts.ts";

function $<Found extends HTMLElement>(selector: string, within: ParentNode = document): Found {
  const found = within.querySelector<Found>(selector);
  if (!found) throw new Error(`index.html has no ${selector}`);
  return found;
}

function drawRow(contact: Contact, isPicked: boolean): Node {
  const row = document.importNode($<HTMLTemplateElement>("#row").content, true);
  // textContent, never innerHTML: data must not turn into markup.
  $(".avatar", row).textContent = [...contact.name][0];
  $(".name", row).textContent = contact.name;
  $(".detail", row).textContent = `${contact.team} · ${contact.email}`;
  $("button", row).ariaCurrent = String(isPicked);
  $("button", row).onclick = (click) => pick(contact, click);
  return row;
}

const query = $<HTMLInputElement>("#search");
query.oninput = () => search(query.value);
$("#previous").onclick = () => turnTo(viewOf(widget.state).page - 1);
$("#next").onclick = () => turnTo(viewOf(widget.state).page + 1);
$("#picker").onkeydown = navigate;

let drawn = "";
widget.subscribe((state) => {
  const view = viewOf(state);
  $("#status").textContent = view.note;
  $("#status").dataset.status = state.status;
  $("#picker").hidden = !state.data;
  $("#picker").toggleAttribute("disabled", view.isLocked);
  // A change of theme or size must not replace the row that has focus.
  if (drawn === JSON.stringify(view)) return;
  drawn = JSON.stringify(view);
  if (query.value !== view.query) query.value = view.query;
  $("#list").replaceChildren(...view.contacts.map((contact) => drawRow(contact, contact.id === view.picked)));
  $("#note").textContent = view.range;
  $("#previous").toggleAttribute("disabled", view.page === 0);
  $("#next").toggleAttribute("disabled", !view.hasNext);
});
