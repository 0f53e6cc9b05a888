import { defineTool } from "create-mcp-app/server";
import { z } from "zod";

export const sayHello = defineTool({
  name: "say_hello",
  title: "Say hello",
  description: "Shows a greeting in a widget.",
  inputSchema: z.object({ name: z.string().max(100).default("world") }),
  outputSchema: z.object({ greeting: z.string() }),
  annotations: {
    title: "Say hello",
    readOnlyHint: true,
    destructiveHint: false,
    idempotentHint: true,
    openWorldHint: false,
  },
  widget: "blank",
  async handler({ name }) {
    const greeting = `Hello, ${name}!`;
    // The model reads content, and the widget draws structuredContent.
    return { content: [{ type: "text", text: greeting }], structuredContent: { greeting } };
  },
});
