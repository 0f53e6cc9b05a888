import { randomUUID } from "node:crypto";
import { defineTool } from "create-mcp-app/server";
import { z } from "zod";

const MAX_GUESTS = 12;

const booking = z.object({
  name: z.string().trim().min(1).max(100),
  email: z.email(),
  date: z.iso.date(),
  guests: z.int().min(1).max(MAX_GUESTS),
});

// A stand-in for your database.
const bookings = new Map<string, z.infer<typeof booking>>();

/** The date where it is earliest, so that no guest's own today is refused. */
const earliestDate = (): string => new Date(Date.now() - 12 * 3_600_000).toISOString().slice(0, 10);

export const bookTable = defineTool({
  name: "book_table",
  title: "Open booking form",
  description:
    "Opens a form widget for booking a table, filled in with whatever you already know. Nothing is booked until the user submits it.",
  inputSchema: booking.partial(),
  outputSchema: z.object({
    formId: z.uuid(),
    values: booking.partial(),
    earliestDate: z.iso.date(),
    maxGuests: z.int(),
  }),
  annotations: { title: "Open booking form", readOnlyHint: true, destructiveHint: false, openWorldHint: false },
  widget: "form",
  async handler(values, { supportsApps }) {
    const text =
      supportsApps === false
        ? "This host cannot show the booking form, so nothing can be booked here."
        : "The booking form is open. Nothing is booked until the user submits it.";
    return {
      content: [{ type: "text", text }],
      structuredContent: { formId: randomUUID(), values, earliestDate: earliestDate(), maxGuests: MAX_GUESTS },
      _meta: { createdAt: Date.now() },
    };
  },
});

export const bookTableSubmit = defineTool({
  name: "book_table_submit",
  title: "Submit booking",
  description: "Saves the booking form. Submitting the same form again gives the booking that it first made.",
  inputSchema: booking.extend({ formId: z.uuid() }),
  outputSchema: booking,
  annotations: {
    title: "Submit booking",
    readOnlyHint: false,
    destructiveHint: false,
    idempotentHint: true,
    openWorldHint: false,
  },
  visibility: ["app"],
  async handler({ formId, ...values }) {
    // The widget checks too, but only the server's checks count.
    if (values.date < earliestDate())
      return { isError: true, content: [{ type: "text", text: "That date has passed." }] };
    const saved = bookings.get(formId) ?? values;
    bookings.set(formId, saved);
    return {
      content: [{ type: "text", text: `Booked for ${saved.guests} on ${saved.date}.` }],
      structuredContent: saved,
    };
  },
});
