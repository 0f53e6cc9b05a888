import {
  connectWidget,
  createAction,
  keepFocus,
  showFieldErrors,
  type ToolInput,
  type ToolOutput,
} from "create-mcp-app/widget";
// Types only, so no server code reaches the page. Rename a field in the tool, and the widget stops type-checking.
import type { bookTable, bookTableStatus, bookTableSubmit } from "../src/tools/book-table.ts";

type Booking = ToolOutput<typeof bookTableStatus | typeof bookTableSubmit>;
type Values = Omit<ToolInput<typeof bookTableSubmit>, "id">;

const widget = connectWidget<typeof bookTable>();
keepFocus();

const $ = <Found = HTMLElement>(selector: string) => document.querySelector(selector) as Found;
const form = $<HTMLFormElement>("form");
const field = (name: keyof Values) => $<HTMLInputElement>(`[name=${name}]`);
const values = (): Values => ({
  name: field("name").value,
  email: field("email").value,
  date: field("date").value,
  guests: Number(field("guests").value),
});
const summary = (saved: Booking) => `a table for ${saved.guests} on ${saved.date}, in the name of ${saved.name}.`;
const UNKNOWN = "Can't tell whether this table was booked. Ask in the chat for a new form.";
const booking = createAction(widget, {
  tool: "book_table_submit",
  statusTool: "book_table_status",
  report: (saved: Booking) => `I booked ${summary(saved)}`,
});

form.oninput = () => widget.setViewState({ draft: values() });
form.onsubmit = (event) => {
  event.preventDefault();
  booking.run(values());
};

widget.onData((data) => {
  field("date").min = data.today;
  const start = (widget.state.viewState.draft as typeof data.values) ?? data.values ?? {};
  for (const name of Object.keys(values()) as (keyof Values)[]) {
    field(name).value = String(start[name] || field(name).defaultValue);
  }
});
booking.subscribe(({ phase, record, error, fieldErrors, advice }, { status, data, message }) => {
  const isDone = phase === "done";
  form.hidden = !data || isDone || phase === "unknown";
  $<HTMLButtonElement>("button").disabled = phase !== "open";
  $("button").textContent = phase === "running" ? "Booking…" : "Book";
  const note = phase === "unknown" ? UNKNOWN : message;
  $("#status").textContent = isDone && record ? `✓ Booked ${summary(record)} ${advice}` : note;
  $("#status").dataset.status = isDone ? "done" : status;
  $("#error").textContent = error;
  showFieldErrors(form, fieldErrors);
});
