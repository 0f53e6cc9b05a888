import { defineConfig } from "create-mcp-app/config";

export default defineConfig({
  plugins: [],
});
