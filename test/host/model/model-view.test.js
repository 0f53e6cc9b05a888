import { expect, test } from "vitest";
import { modelView } from "../../../src/host/model/model-view.ts";

const text = (value) => ({ content: [{ type: "text", text: value }] });
const viewOf = (profile, rest) => modelView({ profile, faults: [], ...rest });
const open = { name: "open" };
const helper = { name: "helper", _meta: { ui: { visibility: ["app"] } } };
const result = { ...text("Seven rows"), structuredContent: { rows: 7 }, _meta: { secret: 1 } };

test("an app-only tool is not listed, and its result is hidden from the model", () => {
  expect(viewOf("spec").tools([open, helper])).toEqual([open]);
  expect(viewOf("spec").result(helper, { result })).toBeUndefined();
});

test("only ChatGPT's model gets structuredContent, and none gets _meta", () => {
  expect(viewOf("claude").result(open, { result })).toEqual(text("Seven rows"));
  const chatgpt = viewOf("chatgpt", { faults: ["strip-structured", "empty-result"] });
  expect(chatgpt.result(open, { result })).toEqual({ ...text("Seven rows"), structuredContent: { rows: 7 } });
});

test("a result past the host's cap becomes a note", () => {
  const huge = text("x".repeat(160_000));
  expect(viewOf("claude").result(open, { result: huge })).toEqual(text(expect.stringContaining("too large")));
  expect(viewOf("vscode").result(open, { result: huge })).toEqual(huge);
});

test("a call that failed or was cancelled reaches the model as an error", () => {
  const view = viewOf("spec");
  expect(view.result(open, { error: "No such tool" })).toEqual({ ...text("No such tool"), isError: true });
  expect(view.result(open, { cancelled: true }).isError).toBe(true);
  expect(view.result(open, {})).toBeUndefined();
});

test("the last context update counts, where the host takes any", () => {
  const updates = [text("Old"), text("New")];
  expect(viewOf("claude").context(updates)).toEqual(text("New"));
  expect(viewOf("claude").context([...updates, { content: [] }])).toBeUndefined();
  for (const view of [
    viewOf("cursor"),
    viewOf("spec", { faults: ["drop-context"] }),
    viewOf("spec", { textOnly: true }),
  ])
    expect(view.context(updates)).toBeUndefined();
});
