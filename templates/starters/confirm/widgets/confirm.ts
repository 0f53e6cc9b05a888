import { connectWidget, createAction, keepFocus, type ToolInput, type ToolOutput } from "create-mcp-app/widget";
// Types only, so no server code reaches the page. Rename a field in the tool, and the widget stops type-checking.
import type { refundOrder, refundOrderDecide, refundOrderStatus } from "../src/tools/refund-order.ts";

type Refund = ToolOutput<typeof refundOrderStatus | typeof refundOrderDecide>;
type Decision = Omit<ToolInput<typeof refundOrderDecide>, "id">;

const widget = connectWidget<typeof refundOrder>({ exclusive: "confirm", about: ({ order }) => order });
keepFocus();

const $ = (selector: string) => document.querySelector(selector) as HTMLElement;
const money = (amount: number) =>
  amount.toLocaleString(widget.state.host.locale, { style: "currency", currency: "USD" });
const WORDS: Record<Refund["state"] | "waiting" | "unknown", { title: string; note: string; status?: string }> = {
  waiting: { title: "Refund", note: "Checking the order…" },
  open: { title: "Refund this order?", note: "This cannot be undone." },
  running: { title: "Refund", note: "Working on it…" },
  unknown: { title: "Refund", note: "Can't tell whether this order was refunded. Ask in the chat to check." },
  refunded: { title: "Order refunded", note: "✓ Refunded.", status: "done" },
  declined: { title: "Refund declined", note: "Not refunded." },
  failed: { title: "Refund failed", note: "Check with your payment provider before you try again.", status: "error" },
};
const refund = createAction(widget, {
  tool: "refund_order_decide",
  statusTool: "refund_order_status",
  report: ({ state, order, amount }: Refund) => `${WORDS[state].title}: ${order}, ${money(amount)}.`,
});

$("#confirm").onclick = () => refund.run({ approve: true } satisfies Decision);
$("#decline").onclick = () => refund.run({ approve: false } satisfies Decision);

refund.subscribe(({ phase, record, error, advice }, { status, data, message, superseded }) => {
  const words = WORDS[phase === "done" ? (record?.state ?? "unknown") : phase];
  const note = phase === "open" && superseded ? "A newer request is open for this order." : words.note;
  $("#request").hidden = !data;
  $("#buttons").hidden = !data || phase !== "open" || superseded;
  $("#status").textContent = message || `${note} ${advice}`;
  $("#status").dataset.status = words.status ?? status;
  $("#error").textContent = error;
  if (!data) return;
  const { order, amount, reason } = record ?? data;
  $("#title").textContent = words.title;
  $("#order").textContent = order;
  $("#amount").textContent = money(amount);
  $("#reason").textContent = reason;
});
