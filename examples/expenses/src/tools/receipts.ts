import { defineTool } from "create-mcp-app/server";
import { z } from "zod";
import { issueTicket } from "../expenses.ts";
import { publicOrigin } from "../settings.ts";

/** A file is too large for a tool's arguments, and a widget has no token for a route. So it asks for a link. */
export const startUpload = defineTool({
  name: "start_upload",
  description: "Gives a short-lived link to which the widget can upload one expense's receipt.",
  inputSchema: z.object({ expenseId: z.int() }),
  outputSchema: z.object({ url: z.string() }),
  annotations: { title: "Start upload", readOnlyHint: false, destructiveHint: false, openWorldHint: false },
  visibility: ["app"],
  handler({ expenseId }) {
    const ticket = issueTicket(expenseId);
    if (!ticket) return { content: [{ type: "text", text: `There is no expense ${expenseId}.` }], isError: true };
    const url = `${publicOrigin}/receipts/${ticket}`;
    return { content: [{ type: "text", text: "The link is ready." }], structuredContent: { url } };
  },
});
