import { defineApp } from "create-mcp-app/server";
import { Hono } from "hono";
import { upload } from "./routes/upload.ts";
import { webhook } from "./routes/webhook.ts";
import { publicOrigin } from "./settings.ts";
import { listExpenses, showExpenses } from "./tools/expenses.ts";
import { startUpload } from "./tools/receipts.ts";

export default defineApp({
  name: "expenses",
  version: "0.1.0",
  tools: [showExpenses, listExpenses, startUpload],
  widgets: { expenses: { title: "Expenses", prefersBorder: true, csp: { connectDomains: [publicOrigin] } } },
  routes: new Hono().route("/webhooks", webhook).route("/receipts", upload),
  // Each checks its own signature or ticket, so they stay open if you add auth.
  publicRoutes: ["/webhooks/charges", "/receipts/*"],
  tunnelRoutes: ["/webhooks/charges", "/receipts/*"],
  limits: { routeBytes: 10_000_000 },
});
