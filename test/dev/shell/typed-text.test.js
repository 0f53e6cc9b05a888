import fc from "fast-check";
import { expect, test } from "vitest";
import { matchFields } from "../../../src/dev/shell/agent/match-fields.ts";
import { card, liveApp, shows } from "./support.js";

const values = () => [...document.querySelectorAll("input")].map((input) => input.value);

async function opened(page) {
  const app = await liveApp({ "widgets/card.html": card("one", page) });
  const view = await app.chat.mount("show");
  await shows(view, "one: result 1");
  return { ...app, view, frame: await view.frame() };
}

test("fields without ids or names keep their own text when one is added above them", async () => {
  const rows = (...labels) => ({ body: labels.map((label) => `<div>${label} <input></div>`).join("") });
  const { view, frame, save } = await opened(rows("City", "Street"));
  await frame.locator("input").nth(0).fill("Lyon");
  await frame.locator("input").nth(1).fill("Rue Neuve");
  save("two", rows("Country", "City", "Street"));
  await expect.poll(() => view.evaluate(values)).toEqual(["", "Lyon", "Rue Neuve"]);
});

test("text that could belong in either of two fields goes in neither, and waits for its place", async () => {
  const bare = (count) => ({ body: `<div>${"<input>".repeat(count)}</div>` });
  const { view, frame, save, dev } = await opened(bare(2));
  await frame.locator("input").nth(0).fill("first");
  await frame.locator("input").nth(1).fill("second");
  save("two", bare(3));
  await dev.waitFor(/an id/);
  expect(await view.evaluate(values)).toEqual(["", "", ""]);
  save("three", bare(2));
  await expect.poll(() => view.evaluate(values)).toEqual(["first", "second"]);
});

test("drawn fields and editable text outlast a save that throws", async () => {
  const draw = `app.addEventListener("toolresult", () => (form.innerHTML = '<input name="a"><div contenteditable>x</div>'));`;
  const page = { body: '<div id="form"></div>', script: draw };
  const { view, frame, save, dev } = await opened(page);
  await frame.fill("input", "typed");
  await frame.fill("[contenteditable]", "written");
  save("two", { ...page, script: `tpyo(); ${draw}` });
  await dev.waitFor(/tpyo is not defined/);
  await view.outer.getByText("never connected").waitFor();
  save("three", page);
  await expect.poll(view.text).toMatch(/three: result 1\s+written/);
  expect(await view.evaluate(values)).toEqual(["typed"]);
});

test("whatever is added, removed or moved, a field that can be told apart is matched only with itself", () => {
  const clue = fc.constantFrom("id", "name", "label", "placeholder", "nearby");
  const field = fc.record({ clue, isOld: fc.boolean(), isNew: fc.boolean(), place: fc.nat() });
  const blank = { kind: "text", id: "", name: "", label: "", placeholder: "", nearby: "" };
  const property = fc.property(fc.array(field, { maxLength: 8 }), (drawn) => {
    const fields = drawn.map((one, identity) => ({ ...one, identity }));
    const cluesOf = ({ clue, identity }) => ({ ...blank, [clue]: `field ${identity}`, identity });
    const before = fields.filter(({ isOld }) => isOld).map(cluesOf);
    const after = fields
      .filter(({ isNew }) => isNew)
      .sort((a, b) => a.place - b.place)
      .map(cluesOf);
    const matches = matchFields(before, after);
    for (const old of before) {
      const itself = after.find(({ identity }) => identity === old.identity);
      const match = matches.get(old);
      if (itself) expect(match).toBe(itself);
      // A field that is gone may pass for one whose text was reworded, but never for another old one.
      else expect(before.some(({ identity }) => identity === match?.identity)).toBe(false);
    }
  });
  fc.assert(property, { seed: 11, numRuns: 500 });
});
