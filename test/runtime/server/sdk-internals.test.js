import { McpServer } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";
import { createRuntime } from "../../../src/runtime/runtime.ts";
import { embeddedWidgets } from "../../../src/runtime/widgets/widget-source.ts";

test.each(["_registeredTools", "_registeredResources", "_registeredResourceTemplates", "_requestHandlers"])(
  "a server whose SDK lacks %s is refused",
  async (field) => {
    function app() {
      const server = new McpServer({ name: "app", version: "1" });
      for (const owner of [server, server.server]) delete owner[field];
      return server;
    }
    const runtime = createRuntime({ app, widgets: embeddedWidgets({}), report() {} });
    await expect(runtime.createServer({ era: "legacy" })).rejects.toThrow(`MCP SDK has no ${field},`);
  },
);
