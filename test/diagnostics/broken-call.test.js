import { expect, test } from "vitest";
import { brokenResult } from "../../src/diagnostics/broken-call.ts";

test("a crash that Python's SDK 2 hides is a failed call, and a refusal is not", () => {
  const judge = (text) => brokenResult({ name: "greet" }, { isError: true, content: [{ type: "text", text }] });
  expect(judge("Error executing tool greet")).toMatchObject({ rule: "call-failed" });
  expect(judge("Error executing tool greet: No such person")).toBeUndefined();
});
