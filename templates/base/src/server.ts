import { defineApp } from "create-mcp-app/server";

export default defineApp({
  name: "my-mcp-app",
  version: "0.1.0",
  tools: [],
  // A widget can reach no network until its csp here names the origins.
  widgets: {},
});
