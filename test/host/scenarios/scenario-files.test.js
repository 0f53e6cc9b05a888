import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { listScenarios, readScenario, saveScenario } from "../../../src/host/scenarios/scenario-files.ts";
import { createProject } from "../../support/project.js";

test("a saved scenario is readable JSON, reads back, and is never replaced", () => {
  const project = createProject({});
  const call = { tool: "pick", arguments: { filter: "é" }, result: { content: [{ type: "text", text: "One" }] } };
  saveScenario(project.root, { name: "Café list", ...call });
  const saved = `${JSON.stringify({ version: 1, ...call }, null, 2)}\n`;
  expect(readFileSync(project.path("scenarios/Café list.json"), "utf8")).toBe(saved);
  expect(readScenario(project.root, "scenarios/café list.json")).toMatchObject({ name: "Café list", ...call });
  expect(() => saveScenario(project.root, { name: "café LIST", tool: "other" })).toThrow("exists already");
  expect(readFileSync(project.path("scenarios/Café list.json"), "utf8")).toBe(saved);
});

test.each(["../up", "a/b", "", ".hidden", "x".repeat(81)])("the name %j is refused", (name) => {
  const { root } = createProject({});
  expect(() => saveScenario(root, { name, tool: "pick" })).toThrow("A scenario's name is");
  expect(listScenarios(root)).toEqual({ scenarios: [], errors: [] });
});

test("each bad file gets an error that names it, and the good ones still load", () => {
  const { root } = createProject({
    "scenarios/Windows.JSON": '\uFEFF{\r\n"version": 1,\r\n"tool": "pick"\r\n}\r\n',
    "scenarios/cut.json": '{ "version": 1,',
    "scenarios/newer.json": '{ "version": 2, "tool": "pick" }',
    "scenarios/result.json": '{ "version": 1, "tool": "pick", "result": { "content": "text" } }',
    "scenarios/steps.json": '{ "version": 1, "tool": "pick", "steps": [{ "click": "Go" }, { "fill": "Name" }] }',
    "scenarios/typo.json": '{ "version": 1, "tool": "pick", "args": {} }',
    "scenarios/notes.txt": "ignored",
  });
  const { scenarios, errors } = listScenarios(root);
  expect(scenarios).toEqual([{ name: "Windows", file: "scenarios/Windows.JSON", tool: "pick", arguments: {} }]);
  expect(errors.map(({ message }) => message)).toEqual([
    expect.stringMatching(/^scenarios\/cut\.json can't be read as JSON/),
    expect.stringMatching(/^scenarios\/newer\.json .*"version": must be 1/),
    expect.stringMatching(/^scenarios\/result\.json .*"result\.content"/),
    expect.stringMatching(/^scenarios\/steps\.json .*"steps\.1": must be .*"text": "TEXT"/),
    expect.stringMatching(/^scenarios\/typo\.json .*"args"/),
  ]);
  expect(() => readScenario(root, "absent")).toThrow(/no scenario "absent".*Choose from: Windows/);
});
