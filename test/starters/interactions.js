// What each kind of widget must do, beyond the short test that ships with it. Keyed by the starter's widget.
import { expect } from "vitest";

export const MARKUP = '<img src=x onerror="window.ran=1">';

const texts = (list) => list.map(({ text }) => text);
const button = (view, name) => view.frame.getByRole("button", { name, exact: true });
const shows = (view, text) => view.frame.getByText(text).filter({ visible: true }).first().waitFor();
const callsTo = (view, tool) => view.calls.filter(({ name }) => name === tool);
const withData = (structuredContent) => ({ result: { content: [{ type: "text", text: "Data." }], structuredContent } });

export const INTERACTIONS = {
  picker: {
    markup: withData({ filter: "", contacts: [{ id: "1", name: MARKUP, team: MARKUP, email: MARKUP }] }),
    about: "",
    sendsMessages: true,
    async main(view) {
      await view.frame.getByRole("searchbox").fill("design");
      for (const key of ["ArrowDown", "ArrowDown", "Enter", "Enter"]) await view.page.keyboard.press(key);
      await shows(view, "Picked Gus Example.");
      await view.settled();
      expect(texts(view.messages)).toEqual(["I picked Gus Example (contact7@example.com)."]);
    },
  },

  form: {
    markup: { viewState: { done: MARKUP } },
    sendsMessages: true,
    async main(view) {
      await view.frame.getByLabel("Guests").fill("13");
      await button(view, "Book").click();
      for (const problem of ["Enter an address", "Choose today or later.", "Enter 1 to 12."])
        await shows(view, problem);
      expect(view.calls).toEqual([]);
      await view.page.keyboard.type("ada@example.com");
      await view.frame.getByLabel("Date").fill("2999-01-02");
      await view.remount();
      await view.frame.getByLabel("Guests").fill("3");
      await view.page.keyboard.press("Enter");
      await shows(view, "Booked a table for 3 on 2999-01-02");
      await expect.poll(() => view.messages).toHaveLength(1);
      expect(view.calls.map((call) => call.arguments)).toMatchObject([
        { name: "Ada Example", email: "ada@example.com" },
      ]);
    },
  },

  confirm: {
    markup: { arguments: { order: MARKUP, amount: 1, reason: MARKUP } },
    sendsMessages: true,
    async main(view, { client, server }) {
      const refunds = () => server.output.match(/Refunded 59\.9/g) ?? [];
      expect(refunds()).toEqual([]);
      await button(view, "Refund").dblclick();
      await shows(view, "Refunded.");
      const { id } = view.result.structuredContent;
      const again = [true, false].map((approve) =>
        client.callTool({ name: "refund_order_decide", arguments: { id, approve } }),
      );
      for (const { structuredContent } of await Promise.all(again)) expect(structuredContent.state).toBe("confirmed");
      await view.remount();
      await shows(view, "Refunded.");
      expect([refunds().length, view.messages.length]).toEqual([1, 1]);
    },
  },

  progress: {
    async main(view, { client, open }) {
      await shows(view, "216,816 primes up to 3,000,000");
      await expect.poll(() => view.contextUpdates.at(-1)?.text).toContain("done");

      const long = await open({ arguments: { upTo: 50_000_000 }, faults: ["refuse-calls"], settle: false });
      await button(long, "Retry").waitFor();
      expect(callsTo(long, "count_primes_status").length).toBeLessThanOrEqual(1);
      await long.setContext({ faults: [] });
      await button(long, "Cancel").click();
      await shows(long, "Cancelled");
      await expect.poll(() => callsTo(long, "count_primes_cancel")).toHaveLength(1);
      const stopped = callsTo(long, "count_primes_cancel")[0].result.structuredContent;
      // Another job runs to its end meanwhile, so the first has had time to go on if it could.
      await client.callTool({ name: "count_primes", arguments: { upTo: 200_000 } });
      const later = await client.callTool({ name: "count_primes_status", arguments: { id: stopped.id } });
      expect(later.structuredContent).toEqual(stopped);
    },
  },

  chart: {
    markup: { arguments: { title: MARKUP, points: [{ label: MARKUP, value: 1 }] } },
    async main(view) {
      await shows(view, "1,120");
      await button(view, "Download CSV").click();
      await expect.poll(() => view.downloads[0]?.item.resource.text).toContain('"Nov",1120');
    },
  },

  carousel: {
    markup: { arguments: { picks: [{ id: "mug", note: MARKUP }] } },
    async main(view, { open }) {
      const boxes = await Promise.all((await view.frame.locator(".box").all()).map((box) => box.boundingBox()));
      expect(new Set(boxes.map(({ width, height }) => `${width}x${height}`)).size).toBe(1);
      await shows(view, "The cheapest gift here.");
      await button(view, "Next").click();
      await expect.poll(() => button(view, "Previous").isEnabled()).toBe(true);
      await button(view, "Select Sample mug").click();
      await view.frame.getByRole("link", { name: "View Sample mug" }).click();
      await expect.poll(() => view.links).toEqual(["https://example.com/products/mug"]);
      expect([texts(view.contextUpdates), view.messages]).toEqual([["The user selected Sample mug (id mug)."], []]);

      const detail = await open({ arguments: { picks: [{ id: "mug" }] } });
      await shows(detail, "Glazed stoneware");
      expect(await button(detail, "Next").count()).toBe(0);
    },
  },

  blank: {
    markup: { arguments: { name: MARKUP } },
    main: (view) => shows(view, "Hello, world!"),
  },
};
