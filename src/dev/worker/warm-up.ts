import { z } from "zod";
import { defineApp } from "../../runtime/define/define-app.ts";
import { createHttpApp } from "../../runtime/http/app.ts";
import { createRuntime } from "../../runtime/runtime.ts";
import { embeddedWidgets } from "../../runtime/widgets/widget-source.ts";

const MODERN = "2026-07-28";

/** The SDK builds its schemas on first use. A spare worker pays for that here, not in the first call after a save. */
export async function warmUp(): Promise<void> {
  const schema = z.object({ items: z.array(z.object({ text: z.string() })).optional() });
  const handler = (): object => ({ content: [{ type: "text", text: "" }], structuredContent: {} });
  const app = defineApp({
    name: "",
    version: "",
    tools: [{ name: "warm", inputSchema: schema, outputSchema: schema, handler }],
  });
  const endpoint = await createHttpApp(createRuntime({ app, widgets: embeddedWidgets({}), report: () => {} }), {
    env: {},
  });
  const envelope = {
    "io.modelcontextprotocol/protocolVersion": MODERN,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  for (const _meta of [undefined, envelope]) {
    const eraHeaders = _meta && { "mcp-protocol-version": MODERN, "mcp-method": "tools/call", "mcp-name": "warm" };
    const headers = {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...eraHeaders,
    };
    const body = JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name: "warm", arguments: {}, _meta },
    });
    await (await endpoint.fetch(new Request("http://localhost/mcp", { method: "POST", headers, body }))).arrayBuffer();
  }
}
