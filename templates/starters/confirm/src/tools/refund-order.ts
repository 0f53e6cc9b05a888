import { randomUUID } from "node:crypto";
import { defineTool } from "create-mcp-app/server";
import { z } from "zod";

const EXPIRY_MS = 60 * 60_000;

const isWholeCents = (amount: number): boolean => Number(amount.toFixed(2)) === amount;

const details = z.object({
  order: z.string().trim().toUpperCase().min(1).max(40),
  amount: z.number().positive().refine(isWholeCents, "Give whole cents.").describe("In US dollars"),
  reason: z.string().min(1).max(200),
});
const request = details.extend({
  id: z.string(),
  state: z.enum(["open", "running", "refunded", "declined", "failed"]),
});
type Request = z.infer<typeof request>;

// Stand-ins for your database, where a unique key on the order does what the second map does here.
const requests = new Map<string, Request>();
const refundsByOrder = new Map<string, Request>();

/** A stand-in for the real action. */
async function refund({ order, amount }: Request): Promise<void> {
  console.log(`Refunded ${amount} on order ${order}`);
}

/** The order is the judge: once it has a refund, every request for it shows that one. */
function find(id: string): Request {
  const request = requests.get(id);
  if (!request) throw new Error("This request has expired.");
  return refundsByOrder.get(request.order) ?? request;
}

function answer(request: Request, next = "") {
  const text = `The refund of order ${request.order} is ${request.state}. ${next}`.trim();
  return { content: [{ type: "text" as const, text }], structuredContent: { ...request } };
}

export const refundOrder = defineTool({
  name: "refund_order",
  title: "Propose refund",
  description:
    "Shows a confirmation widget for refunding an order. Nothing is refunded until the user confirms there. You are then told what happened.",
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
    const id = randomUUID();
    requests.set(id, { ...args, id, state: "open" });
    setTimeout(() => requests.delete(id), EXPIRY_MS).unref();
    const request = { ...find(id), id };
    const next = supportsApps === false ? "This host cannot show the confirmation." : "The user must confirm it.";
    return { ...answer(request, request.state === "open" ? next : ""), _meta: { createdAt: Date.now() } };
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
  handler: async ({ id }) => answer(find(id)),
});

// It takes only the id, so what runs is exactly what the user saw.
export const refundOrderDecide = defineTool({
  name: "refund_order_decide",
  title: "Decide refund",
  description: "Runs or declines a proposed refund. An order is refunded at most once.",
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
    const request = find(id);
    if (request.state !== "open") return answer(request);
    request.state = approve ? "running" : "declined";
    if (!approve) return answer(request);
    // Claimed before the first await, so that no other call can slip in.
    refundsByOrder.set(request.order, request);
    try {
      await refund(request);
      request.state = "refunded";
    } catch (error) {
      console.error(error);
      request.state = "failed";
    }
    return answer(request);
  },
});
