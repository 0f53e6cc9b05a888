import { randomUUID } from "node:crypto";
import { defineTool } from "create-mcp-app/server";
import { z } from "zod";

const EXPIRY_MS = 60 * 60_000;

const details = z.object({
  order: z.string().min(1).max(40),
  amount: z.number().positive().describe("In US dollars"),
  reason: z.string().min(1).max(200),
});
const request = details.extend({ id: z.string(), state: z.enum(["pending", "confirmed", "declined", "failed"]) });
type Request = z.infer<typeof request>;

// In memory, which suits one process. With several copies of the server, keep these in your database.
const requests = new Map<string, { request: Request; decided?: Promise<void> }>();

/** A stand-in for the real action. */
async function refund({ order, amount }: Request): Promise<void> {
  console.log(`Refunded ${amount} on order ${order}`);
}

async function settle(request: Request, approve: boolean): Promise<void> {
  try {
    if (approve) await refund(request);
    request.state = approve ? "confirmed" : "declined";
  } catch (error) {
    console.error(error);
    request.state = "failed";
  }
}

function find(id: string): { request: Request; decided?: Promise<void> } {
  const entry = requests.get(id);
  if (!entry) throw new Error("This request has expired. Ask for it again.");
  return entry;
}

const describe = (request: Request): string => `The refund of order ${request.order} is ${request.state}.`;

export const refundOrder = defineTool({
  name: "refund_order",
  title: "Propose refund",
  description:
    "Shows a confirmation widget for refunding an order. Nothing is refunded until the user confirms there. Their decision arrives as their next message.",
  inputSchema: details,
  outputSchema: request,
  annotations: {
    title: "Propose refund",
    readOnlyHint: false,
    destructiveHint: false,
    idempotentHint: false,
    openWorldHint: false,
  },
  widget: "confirm",
  async handler(args, { supportsApps }) {
    const request: Request = { ...args, id: randomUUID(), state: "pending" };
    requests.set(request.id, { request });
    setTimeout(() => requests.delete(request.id), EXPIRY_MS).unref();
    const next = supportsApps === false ? "This host cannot show the confirmation." : "The user must confirm it.";
    return {
      content: [{ type: "text", text: `${describe(request)} ${next}` }],
      structuredContent: request,
      _meta: { createdAt: Date.now() },
    };
  },
});

export const refundOrderStatus = defineTool({
  name: "refund_order_status",
  title: "Read refund",
  description: "Gives the present state of a proposed refund.",
  inputSchema: z.object({ id: z.string() }),
  outputSchema: request,
  annotations: { title: "Read refund", readOnlyHint: true, destructiveHint: false, openWorldHint: false },
  visibility: ["app"],
  async handler({ id }) {
    const { request } = find(id);
    return { content: [{ type: "text", text: describe(request) }], structuredContent: request };
  },
});

// It takes only the id, so what runs is exactly what the user saw.
export const refundOrderDecide = defineTool({
  name: "refund_order_decide",
  title: "Decide refund",
  description: "Runs or declines a proposed refund. Only the first decision counts.",
  inputSchema: z.object({ id: z.string(), approve: z.boolean() }),
  outputSchema: request,
  annotations: {
    title: "Decide refund",
    readOnlyHint: false,
    destructiveHint: true,
    idempotentHint: true,
    openWorldHint: false,
  },
  visibility: ["app"],
  async handler({ id, approve }) {
    const entry = find(id);
    // A double click, a retry or a second copy of the widget waits for the first decision.
    entry.decided ??= settle(entry.request, approve);
    await entry.decided;
    return { content: [{ type: "text", text: describe(entry.request) }], structuredContent: entry.request };
  },
});
