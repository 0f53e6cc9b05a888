import { Hono } from "hono";
import { cors } from "hono/cors";
import { attachReceipt } from "../expenses.ts";

// Each host runs widgets on an origin of its own, so any origin may call. The ticket is what admits an upload.
export const upload = new Hono().use(cors()).put("/:ticket", async (c) => {
  const file = Buffer.from(await c.req.arrayBuffer());
  if (file.length === 0) return c.text("The file is empty.", 400);
  if (!attachReceipt(c.req.param("ticket"), file)) return c.text("This upload link has expired.", 403);
  return c.body(null, 204);
});
