import { App } from "@modelcontextprotocol/ext-apps";
import { connectWidget, type ToolOutput } from "create-mcp-app/widget";
// Types only, so no server code reaches the page. Rename a field in the tool, and the widget stops type-checking.
import type { showChart } from "../src/tools/show-chart.ts";

type Point = ToolOutput<typeof showChart>["points"][number];

const app = new App({ name: "chart", version: "1.0.0" }, { availableDisplayModes: ["inline", "fullscreen"] });
const widget = connectWidget<typeof showChart>({ app });

// Claude cuts an inline widget off at 500px, and the buttons need the rest.
const INLINE_BOTTOM = 420;
const $ = <Found = HTMLElement>(selector: string, within: ParentNode = document) =>
  within.querySelector(selector) as Found;
const canDownload = () => Boolean(app.getHostCapabilities()?.downloadFile);
const canFillScreen = () => widget.state.host.availableDisplayModes?.includes("fullscreen");
const isExpanded = () => widget.state.host.displayMode === "fullscreen" || widget.state.viewState.expanded;

function format(value: number) {
  const isExtreme = value !== 0 && (Math.abs(value) < 1e-6 || Math.abs(value) >= 1e12);
  const digits = { maximumSignificantDigits: 6, maximumFractionDigits: 2 };
  const notation = isExtreme ? "scientific" : "standard";
  return value.toLocaleString(widget.state.host.locale, { ...digits, notation, roundingPriority: "morePrecision" });
}

function drawRows(points: Point[]) {
  const values = points.map(({ value }) => value ?? 0);
  // Halves, because the distance between two huge values can overflow.
  const [low, high] = [Math.min(0, ...values) / 2, Math.max(0, ...values) / 2];
  const percent = (value: number) => ((value / 2 - low) / (high - low || 1)) * 100;
  const rows = points.map(({ label, value }) => {
    const row = document.importNode($<HTMLTemplateElement>("#row").content, true);
    $(".label", row).textContent = label;
    $(".label", row).classList.toggle("long", label.length > 20);
    $(".value", row).textContent = value === null ? "No data" : format(value);
    $(".value", row).classList.toggle("muted", value === null);
    if (!value) return row;
    // Any value but zero leaves a mark.
    const width = `max(2px, ${Math.abs(percent(value) - percent(0))}%)`;
    const start = value < 0 ? { right: "calc(100% - var(--zero))" } : { left: "var(--zero)" };
    Object.assign($(".bar", row).style, { width, ...start });
    return row;
  });
  $("#rows").style.setProperty("--zero", `${percent(0)}%`);
  $("#rows").replaceChildren(...rows);
}

function fitRows() {
  const rows = [...$("#rows").querySelectorAll("li")];
  for (const row of rows) row.hidden = false;
  const extra = isExpanded() ? [] : rows.filter((row) => row.offsetTop + row.offsetHeight > INLINE_BOTTOM);
  for (const row of extra) row.hidden = true;
  $("#count").textContent = extra.length ? `${rows.length - extra.length} of ${rows.length} shown` : "";
  $("#expand").textContent = isExpanded() ? "Shrink" : "Expand";
  $("#expand").hidden = !(extra.length || isExpanded() || canFillScreen());
}

function asTable(separator: string) {
  const { unit, points = [] } = widget.state.data ?? {};
  // The apostrophe keeps a spreadsheet from running a label as a formula.
  const cell = (text: string) => `"${text.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  const rows = points.map(({ label, value }) => [cell(label), value]);
  return [["label", cell(unit || "value")], ...rows].map((row) => `${row.join(separator)}\r\n`).join("");
}

async function download() {
  // Without the byte order mark, Excel garbles accents.
  const resource = { uri: "file:///chart.csv", mimeType: "text/csv", text: `\uFEFF${asTable(",")}` };
  const answer = await app.downloadFile({ contents: [{ type: "resource", resource }] });
  return !answer.isError;
}

$("#export").onclick = async () => {
  const isSaved = canDownload() && (await download().catch(() => false));
  $("#copy").hidden = isSaved;
  fitRows();
  if (isSaved) return;
  const box = $<HTMLTextAreaElement>("textarea");
  box.value = asTable("\t");
  box.setSelectionRange(0, box.value.length, "backward");
  box.focus();
};

// Full screen where the host grants it. Elsewhere the widget grows in place.
$("#expand").onclick = async () => {
  const mode = isExpanded() ? "inline" : "fullscreen";
  const granted = canFillScreen() ? await app.requestDisplayMode({ mode }).catch(() => null) : null;
  widget.setViewState({ expanded: mode === "fullscreen" && granted?.mode !== mode });
};
addEventListener("resize", fitRows);

widget.subscribe(({ status, data, message }) => {
  const points = data?.points ?? [];
  $("#status").textContent = message || (points.length ? "" : "There are no values to draw.");
  $("#status").dataset.status = status;
  $("#chart").hidden = points.length === 0;
  $("#title").textContent = data?.title ?? "";
  $("#unit").textContent = data?.unit ? `(${data.unit})` : "";
  $("#export").textContent = canDownload() ? "Download CSV" : "Copy data";
  drawRows(points);
  fitRows();
});
