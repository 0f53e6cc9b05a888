import fc from "fast-check";
import { expect, test } from "vitest";
import { fitRows } from "../../../dist/server/index.js";
import { buildAlone, serverSource } from "../../support/apps.js";
import { CLIENT_KINDS, connect } from "../../support/clients.js";
import { startBuilt } from "../../support/process.js";
import { createProject } from "../../support/project.js";

const toResult = (fit) => ({ content: [{ type: "text", text: `${fit.dropped} dropped` }], structuredContent: fit });
const rows = Array.from({ length: 50 }, (_, id) => ({ id, name: `Row "${id}"`, notes: "x".repeat(200) }));
const fitted = (options, from = rows) => fitRows(from, options, toResult).structuredContent;

test("gives whole rows, then the named columns, then fewer rows", () => {
  const columns = ["id", "name"];
  const narrow = rows.map(({ id, name }) => ({ id, name }));
  expect(fitted({ columns })).toEqual({ rows, dropped: 0, narrowed: false });
  expect(fitted({ columns, budget: 10_000 })).toEqual({ rows: narrow, dropped: 0, narrowed: true });
  const cut = fitted({ columns, budget: 2000 });
  expect(cut.dropped).toBeGreaterThan(0);
  expect(cut.rows).toEqual(narrow.slice(0, 50 - cut.dropped));
  expect(fitted({ budget: 2000 })).toMatchObject({ rows: rows.slice(0, 3), dropped: 47, narrowed: false });
  expect(fitted({ budget: 2000, mirror: false }).rows).toHaveLength(6);
  expect(fitted({ columns }, [])).toEqual({ rows: [], dropped: 0, narrowed: false });
});

test("says so when nothing fits, or when the result cannot be measured", () => {
  expect(() => fitted({ budget: 100 })).toThrow(/even without rows/);
  expect(() => fitRows(rows, {}, async (all) => toResult(all))).toThrow(/async/);
});

test("keeps as many rows as fit, and no more", () => {
  const texts = fc.array(fc.record({ text: fc.string({ unit: "binary" }) }), { maxLength: 80, size: "max" });
  const property = fc.property(texts, fc.integer({ min: 500, max: 4000 }), (all, budget) => {
    const size = (count) => {
      const result = toResult({ rows: all.slice(0, count), dropped: all.length - count, narrowed: false });
      result.content.push({ type: "text", text: JSON.stringify(result.structuredContent) });
      return JSON.stringify(result).length;
    };
    const { length } = fitted({ budget }, all).rows;
    expect(size(length)).toBeLessThanOrEqual(budget);
    if (length < all.length) expect(size(length + 1)).toBeGreaterThan(budget - 256);
  });
  fc.assert(property, { seed: 5 });
});

test("what a client receives is just within the default budget", async () => {
  const tool = `{ name: "all", handler: () => fitRows(rows, { columns: ["id"] }, (fit) => ({ ...text("Rows"), structuredContent: fit })) }`;
  const top = `import { fitRows } from "create-mcp-app/server";
    const rows = Array.from({ length: 20_000 }, (_, id) => ({ id: '"' + id, notes: "long" }));`;
  const { url } = await startBuilt(await buildAlone(createProject({ "src/server.ts": serverSource(tool, "", top) })));
  for (const kind of CLIENT_KINDS) {
    const { length } = JSON.stringify(await (await connect(url, { kind })).callTool({ name: "all" }));
    expect(length).toBeLessThanOrEqual(130_000);
    expect(length).toBeGreaterThan(129_500);
  }
});
