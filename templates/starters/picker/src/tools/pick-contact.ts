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

export const pickContact = defineTool({
  name: "pick_contact",
  title: "Pick contact",
  description:
    "Opens an interactive contact picker widget. Use it when the user has to choose a person. Their choice arrives as their next message.",
  inputSchema: z.object({ filter: z.string().optional().describe("Part of a name or team, to narrow the list") }),
  outputSchema: z.object({ contacts: z.array(contact) }),
  annotations: {
    title: "Pick contact",
    readOnlyHint: true,
    destructiveHint: false,
    idempotentHint: true,
    openWorldHint: false,
  },
  widget: "picker",
  async handler({ filter = "" }) {
    const contacts = sampleContacts.filter(({ name, team }) =>
      `${name} ${team}`.toLowerCase().includes(filter.toLowerCase()),
    );
    return {
      // For the model, and for hosts that show no widgets.
      content: [{ type: "text", text: `Found ${contacts.length} ${contacts.length === 1 ? "contact" : "contacts"}.` }],
      // For the widget.
      structuredContent: { contacts },
      // Lets open copies of the widget agree on which is the newest.
      _meta: { createdAt: Date.now() },
    };
  },
});
