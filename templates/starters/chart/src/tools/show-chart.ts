import { defineTool } from "create-mcp-app/server";
import { z } from "zod";

const point = z.object({ label: z.string().max(80), value: z.number().nullable().describe("null for a gap") });
const chart = z.object({
  title: z.string().min(1).max(80),
  unit: z.string().max(20).optional().describe("What the values count, such as orders"),
  points: z.array(point).max(60),
});

/** The model cannot see the drawing, so it gets the gist in words. */
function summarize({ title, points }: z.infer<typeof chart>): string {
  const known = points.flatMap(({ label, value }) => (value === null ? [] : { label, value }));
  if (known.length === 0) return `"${title}" has no values to draw.`;
  const low = known.reduce((a, b) => (b.value < a.value ? b : a));
  const high = known.reduce((a, b) => (b.value > a.value ? b : a));
  return `Bar chart "${title}". Bars: ${known.length}. Highest: ${high.label} (${high.value}). Lowest: ${low.label} (${low.value}).`;
}

export const showChart = defineTool({
  name: "show_chart",
  title: "Show chart",
  description: "Draws labelled values in a bar chart widget, from which the user can download them.",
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
