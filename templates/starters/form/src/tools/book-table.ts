import { randomUUID } from "node:crypto";
import { defineTool } from "create-mcp-app/server";
import { z } from "zod";

const KEEP_BLANK_MS = 24 * 60 * 60_000;
/** The restaurant's, such as "Europe/Paris". Undefined is the server's own. */
const TIME_ZONE = undefined;
// Canada writes dates as 2030-12-31.
const today = (): string => new Date().toLocaleDateString("en-CA", { timeZone: TIME_ZONE });

// The form shows each of these messages under its field.
const booking = z.object({
  name: z.string("Enter a name of up to 100 characters.").trim().min(1).max(100),
  email: z.email("Enter an address like you@example.com.").toLowerCase(),
  date: z.iso
    .date("Enter a day, a month and a four-digit year.")
    .refine((date) => date >= today(), "Choose today or later."),
  guests: z.int("Enter 1 to 12.").min(1).max(12),
});
// Loose, so that a wrong guess by the model opens the form for the user to correct.
const prefill = z.object({ name: z.string(), email: z.string(), date: z.string(), guests: z.number() }).partial();
const form = prefill.extend({ state: z.enum(["open", "running", "booked"]) });

// A stand-in for your database, where the form's id is one unique key, and the email with the date another.
const bookings = new Map<string, z.infer<typeof form>>();

/** A stand-in for the real action. */
async function reserve({ guests, date }: z.infer<typeof booking>): Promise<void> {
  console.log(`Booked for ${guests} on ${date}`);
}

/** A form that the server has forgotten may have been booked, so it is never offered again. */
function find(id: string) {
  const saved = bookings.get(id);
  if (!saved) throw new Error("This form has expired.");
  return saved;
}

function answer(id: string) {
  const saved = find(id);
  return { content: [{ type: "text" as const, text: `The form is ${saved.state}.` }], structuredContent: saved };
}

export const bookTable = defineTool({
  name: "book_table",
  title: "Open booking form",
  description:
    "Opens a form widget for booking a table, filled in with whatever you already know (the date as YYYY-MM-DD). Nothing is booked until the user submits it.",
  inputSchema: prefill,
  outputSchema: z.object({ id: z.string(), values: prefill, today: z.string() }),
  annotations: { title: "Open booking form", readOnlyHint: true, destructiveHint: false, openWorldHint: false },
  widget: "form",
  async handler(values, { supportsApps }) {
    const id = randomUUID();
    bookings.set(id, { state: "open" });
    setTimeout(() => find(id).state === "open" && bookings.delete(id), KEEP_BLANK_MS).unref();
    const text =
      supportsApps === false
        ? "This host cannot show the booking form, so nothing can be booked here."
        : "The booking form is open. Nothing is booked until the user submits it.";
    return { content: [{ type: "text", text }], structuredContent: { id, values, today: today() } };
  },
});

export const bookTableStatus = defineTool({
  name: "book_table_status",
  title: "Read booking",
  description: "Gives the booking that a form has made, if any.",
  inputSchema: z.object({ id: z.string() }),
  outputSchema: form,
  annotations: { title: "Read booking", readOnlyHint: true, destructiveHint: false, openWorldHint: false },
  visibility: ["app"],
  handler: async ({ id }) => answer(id),
});

export const bookTableSubmit = defineTool({
  name: "book_table_submit",
  title: "Submit booking",
  description: "Saves the booking form. Submitting the same form again gives the booking that it first made.",
  inputSchema: booking.extend({ id: z.uuid() }),
  outputSchema: form,
  annotations: {
    title: "Submit booking",
    readOnlyHint: false,
    destructiveHint: false,
    idempotentHint: true,
    openWorldHint: false,
  },
  visibility: ["app"],
  async handler({ id, ...values }) {
    if (find(id).state !== "open") return answer(id);
    const isTaken = [...bookings.values()].some(({ email, date }) => email === values.email && date === values.date);
    if (isTaken) throw new Error("date: You already have a table on that day.");
    // Claimed before the first await, so that no other call can slip in.
    bookings.set(id, { ...values, state: "running" });
    try {
      await reserve(values);
    } catch (error) {
      bookings.set(id, { state: "open" });
      throw error;
    }
    bookings.set(id, { ...values, state: "booked" });
    return answer(id);
  },
});
