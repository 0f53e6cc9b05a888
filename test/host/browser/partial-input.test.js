import fc from "fast-check";
import { expect, test } from "vitest";
import { partialInputs } from "../../../src/host/browser/partial-input.ts";

function isBeginningOf(part, whole) {
  if (typeof whole === "string") return whole.startsWith(part) && part.isWellFormed();
  if (typeof whole !== "object" || whole === null) return part === whole;
  return Object.keys(part).every((key, at) => key === Object.keys(whole)[at] && isBeginningOf(part[key], whole[key]));
}

test("each piece of streamed input is a prefix of the next, and of the whole", () => {
  const value = fc.jsonValue({ maxDepth: 3, stringUnit: "grapheme" });
  const property = fc.property(fc.dictionary(fc.string(), value), (args) => {
    const pieces = [...partialInputs(args), args];
    expect(pieces.length).toBeGreaterThan(1);
    expect(pieces.slice(1).every((piece, at) => isBeginningOf(pieces[at], piece))).toBe(true);
  });
  fc.assert(property, { seed: 4, numRuns: 200 });
});
