import { defineTool } from "create-mcp-app/server";
import { z } from "zod";

const chart = z.object({
  title: z.string().min(1).max(80),
  unit: z.string().max(20).optional().describe("What the values count, such as orders"),
  points: z.array(z.object({ label: z.string().max(40), value: z.number() })).max(60),
});

/** The model cannot see the drawing, so it gets the gist in words. */
function summarize({ title, points }: z.infer<typeof chart>): string {
  if (points.length === 0) return `"${title}" has no values to draw.`;
  const low = points.reduce((a, b) => (b.value < a.value ? b : a));
  const high = points.reduce((a, b) => (b.value > a.value ? b : a));
  return `Bar chart "${title}". Bars: ${points.length}. Highest: ${high.label} (${high.value}). Lowest: ${low.label} (${low.value}).`;
}

export const showChart = defineTool({
  name: "show_chart",
  title: "Show chart",
  description: "Draws labelled values in an interactive bar chart widget, from which the user can download them.",
  inputSchema: chart,
  outputSchema: chart,
  annotations: {
    title: "Show chart",
    readOnlyHint: true,
    destructiveHint: false,
    idempotentHint: true,
    openWorldHint: false,
  },
  widget: "chart",
  async handler(args) {
    return { content: [{ type: "text", text: summarize(args) }], structuredContent: args };
  },
});
