import { connectWidget, keepFocus, type ToolOutput } from "create-mcp-app/widget";
// Types only, so no server code reaches the page. Rename a field in the tool, and the widget stops type-checking.
import type { showProducts } from "../src/tools/show-products.ts";

type Product = ToolOutput<typeof showProducts>["products"][number];

const widget = connectWidget<typeof showProducts>();
keepFocus();

const $ = <Found = HTMLElement>(selector: string, within: ParentNode = document) =>
  within.querySelector(selector) as Found;
const rail = $("#cards");

function drawCard(product: Product) {
  const card = document.importNode($<HTMLTemplateElement>("#card").content, true);
  const image = $<HTMLImageElement>("img", card);
  image.onerror = () => image.remove();
  if (product.image) image.src = product.image;
  else image.remove();
  $("h2", card).textContent = product.name;
  $(".description", card).textContent = product.description;
  $(".note", card).textContent = product.note ?? "";
  Object.assign($("a", card), { href: product.url, ariaLabel: `View ${product.name}` });
  // The second click of a double click would undo the first.
  $("button", card).onclick = ({ detail }) => detail < 2 && toggle(product);
  return card;
}

async function toggle({ id, name }: Product) {
  const selected = widget.state.viewState.selected === id ? undefined : id;
  widget.setViewState({ selected });
  // Quiet starts no turn: the model learns of the selection when the user next speaks.
  const news = `The user selected ${selected ? `${name} (id ${id})` : "no product"}.`;
  $("#advice").textContent = (await widget.tellModel(news, { quiet: true })).advice;
}

function updateCards() {
  const { data, host, viewState } = widget.state;
  const money = new Intl.NumberFormat(host.locale, { style: "currency", currency: "USD" });
  for (const [index, { id, name, price }] of (data?.products ?? []).entries()) {
    const card = rail.children[index];
    const isSelected = id === viewState.selected;
    $(".price", card).textContent = money.format(price);
    $("button", card).textContent = isSelected ? "✓ Selected" : "Select";
    $("button", card).className = isSelected ? "primary" : "";
    $("button", card).ariaLabel = `${isSelected ? "Selected" : "Select"} ${name}`;
  }
}

function drawFooter() {
  const room = rail.scrollWidth - rail.clientWidth;
  $("#footer").hidden = room < 1;
  $("#count").textContent = `${rail.children.length} products`;
  $<HTMLButtonElement>("#previous").disabled = Math.abs(rail.scrollLeft) < 1;
  $<HTMLButtonElement>("#next").disabled = Math.abs(rail.scrollLeft) > room - 1;
}

const slide = (cards: number) => rail.scrollBy({ left: cards * $(".card").offsetWidth, behavior: "smooth" });
$("#previous").onclick = () => slide(-1);
$("#next").onclick = () => slide(1);
rail.onscroll = drawFooter;
// A browser leaves a control where it is if any sliver of it shows.
rail.addEventListener("focusin", () => {
  $(".card:has(:focus-visible)")?.scrollIntoView({ block: "nearest", inline: "start" });
});
addEventListener("resize", drawFooter);

widget.onData(({ products = [] }) => rail.replaceChildren(...products.map(drawCard)));
widget.subscribe(({ status, data, message }) => {
  rail.hidden = !data?.products?.length;
  $("#status").textContent = message || (rail.hidden ? "There are no products to show." : "");
  $("#status").dataset.status = status;
  updateCards();
  drawFooter();
});
