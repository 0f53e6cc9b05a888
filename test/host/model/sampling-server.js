// A server on SDK 1.x, which sends its sampling request in the middle of a call.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const server = new McpServer({ name: "Sampler", version: "1" }, { instructions: "Summarise when asked." });
server.registerTool("summarise", {}, async () => {
  const messages = [{ role: "user", content: { type: "text", text: "Sum it up" } }];
  return { content: [(await server.server.createMessage({ messages, maxTokens: 50 })).content] };
});
await server.connect(new StdioServerTransport());
