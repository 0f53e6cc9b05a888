import { defineTool } from "create-mcp-app/server";
import { z } from "zod";

const product = z.object({
  id: z.string(),
  name: z.string(),
  price: z.number(),
  description: z.string(),
  url: z.url(),
  // A data URL shows anywhere (imageDataUrl makes one). An https URL needs its origin in csp.resourceDomains.
  image: z.string().optional(),
  note: z.string().optional(),
});

function drawing(width: number, height: number, color: string, path: string): string {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}"><path fill="${color}" fill-rule="evenodd" d="${path}"/></svg>`;
  return `data:image/svg+xml,${encodeURIComponent(svg)}`;
}

// Sample data, with images of differing shapes: put your own catalogue here.
const sampleProducts = {
  lamp: {
    name: "Sample floor lamp",
    price: 89,
    description: "A linen shade on a steel stem, 150 cm tall.",
    image: drawing(40, 100, "#d9962b", "M10 0h20l10 30H22v65h10v5H8v-5h10V30H0z"),
  },
  sofa: {
    name: "Sample sofa",
    price: 740,
    description: "Three seats in washable wool, 190 cm wide.",
    image: drawing(
      120,
      56,
      "#5b8bc4",
      "M22 0h76q8 0 8 8v6q-8 2-8 10v6H22v-6q0-8-8-10V8q0-8 8-8zM0 26a9 9 0 0 1 18 0v8h84v-8a9 9 0 0 1 18 0v24h-8v6h-6v-6H14v6H8v-6H0z",
    ),
  },
  mug: {
    name: "Sample mug",
    price: 14,
    description: "Glazed stoneware that holds 350 ml.",
    image: drawing(
      80,
      64,
      "#cf6b57",
      "M0 0h58v10h4a18 18 0 0 1 0 36h-4v6q0 12-12 12H12Q0 64 0 52zM58 18v20h4a10 10 0 0 0 0-20z",
    ),
  },
  plant: {
    name: "Sample plant",
    price: 32,
    description: "An evergreen in a clay pot, 60 cm tall.",
    image: drawing(
      64,
      90,
      "#4f9d69",
      "M32 0q16 26 0 54Q16 26 32 0zM0 22q22 8 27 33Q4 48 0 22zM64 22q-4 26-27 33 5-25 27-33zM12 59h40l-6 31H18z",
    ),
  },
};
const ids = Object.keys(sampleProducts) as (keyof typeof sampleProducts)[];

export const showProducts = defineTool({
  name: "show_products",
  title: "Show products",
  description:
    "Shows products as cards in a widget, each with your note on it: one in detail, or several side by side. You are told which the user selects.",
  inputSchema: z.object({
    picks: z
      .array(z.object({ id: z.enum(ids), note: z.string().max(100).optional().describe("Why it suits the user") }))
      .max(8),
  }),
  outputSchema: z.object({ products: z.array(product) }),
  annotations: {
    title: "Show products",
    readOnlyHint: true,
    destructiveHint: false,
    idempotentHint: true,
    openWorldHint: false,
  },
  widget: "carousel",
  async handler({ picks }) {
    const products = picks.map((pick) => ({
      ...sampleProducts[pick.id],
      ...pick,
      url: `https://example.com/products/${pick.id}`,
    }));
    const list = products.map(({ name, price }) => `${name} ($${price})`).join(", ");
    return { content: [{ type: "text", text: `Showing ${list || "no products"}.` }], structuredContent: { products } };
  },
});
