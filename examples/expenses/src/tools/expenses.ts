import { defineTool } from "create-mcp-app/server";
import { z } from "zod";
import { pageFrom } from "../expenses.ts";

const expense = z.object({ id: z.int(), merchant: z.string(), cents: z.int(), receiptBytes: z.int().nullable() });
const page = z.object({ expenses: z.array(expense), total: z.int(), next: z.int().nullable() });
const readOnly = { readOnlyHint: true, destructiveHint: false, openWorldHint: false };

export const showExpenses = defineTool({
  name: "show_expenses",
  description: "Shows the latest card expenses in a widget, where the user can page through them and add receipts.",
  outputSchema: page,
  annotations: { title: "Show expenses", ...readOnly },
  widget: "expenses",
  handler() {
    const first = pageFrom();
    return { content: [{ type: "text", text: `Expenses on record: ${first.total}.` }], structuredContent: first };
  },
});

/** App-only, so the pages that the user turns to cost the model nothing. */
export const listExpenses = defineTool({
  name: "list_expenses",
  description: "Gives one page of expenses, from an id downwards.",
  inputSchema: z.object({ from: z.int().optional() }),
  outputSchema: page,
  annotations: { title: "List expenses", ...readOnly },
  visibility: ["app"],
  handler: ({ from }) => ({ content: [{ type: "text", text: "One page." }], structuredContent: pageFrom(from) }),
});
