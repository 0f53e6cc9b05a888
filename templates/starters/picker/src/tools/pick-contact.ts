import { defineTool } from "create-mcp-app/server";
import { z } from "zod";

const contact = z.object({ id: z.string(), name: z.string(), team: z.string(), email: z.string() });

// Sample data: put your own source here.
const sampleContacts = [
  ["Ada Example", "Engineering"],
  ["Ben Sample", "Design"],
  ["Chloé Example", "Sales"],
  ["Dev Sample", "Engineering"],
  ["Emi Example", "Support"],
  ["Femi Sample", "Finance"],
  ["Gus Example", "Design"],
  ["Hana Sample", "Sales"],
].map(([name, team], index) => ({ id: `c${index + 1}`, name, team, email: `contact${index + 1}@example.com` }));

/** Without accents or case, so that "chloe" finds Chloé. */
const fold = (text: string): string =>
  text
    .normalize("NFD")
    .replace(/\p{Mark}/gu, "")
    .toLowerCase();

export const pickContact = defineTool({
  name: "pick_contact",
  title: "Pick contact",
  description:
    "Opens an interactive contact picker widget. Use it when the user has to choose a person. Their choice arrives as their next message.",
  inputSchema: z.object({
    filter: z.string().optional().describe("Words of a name or team, to start the search with"),
  }),
  outputSchema: z.object({ filter: z.string(), contacts: z.array(contact) }),
  annotations: {
    title: "Pick contact",
    readOnlyHint: true,
    destructiveHint: false,
    idempotentHint: true,
    openWorldHint: false,
  },
  widget: "picker",
  async handler({ filter = "" }) {
    const words = fold(filter).split(/\s+/);
    const found = sampleContacts.filter(({ name, team, email }) =>
      words.every((word) => fold(`${name} ${team} ${email}`).includes(word)),
    );
    return {
      // For the model, and for hosts that show no widgets.
      content: [{ type: "text", text: `Found ${found.length} ${found.length === 1 ? "contact" : "contacts"}.` }],
      // For the widget. It gets everyone, so that the user can change the filter.
      structuredContent: { filter, contacts: sampleContacts },
      // Lets open copies of the widget agree on which is the newest.
      _meta: { createdAt: Date.now() },
    };
  },
});
