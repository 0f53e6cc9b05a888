import { afterAll, expect, test } from "vitest";
import { z } from "zod";
import { mcpApp } from "../../support/process.js";
import { createProject } from "../../support/project.js";
import { serveFixture, text } from "../fixture.js";
import { gate, KEY, say, serveModel, use } from "./mock-api.js";

const ran = [];
const run = (args) => ran.push(args) && text("Ran");
const model = await serveModel();
const fixture = await serveFixture({
  find: { inputSchema: z.object({ name: z.string(), limit: z.number().default(10) }), run },
  erase: { run },
  poll: { visibility: ["app"], run },
});
afterAll(() => [model.close(), fixture.close()]);

const scenario = (fields) => JSON.stringify({ version: 1, tool: "find", ...fields });
const ada = { "scenarios/ada.json": scenario({ prompt: "Who is Ada?", arguments: { name: "Ada", limit: 10 } }) };

function evaluate(files, args = [], env = model.env.openai) {
  return mcpApp(["eval", "--url", fixture.url, ...args], { cwd: createProject(files).root, env });
}

test("it counts fitting calls, says why others missed, runs no tool, and fails under the threshold", async () => {
  model.script(
    [use("find", { name: " ada" })],
    [use("find", { name: "Bob" })],
    [use("find", { name: 1 })],
    [use("find", '{"name":')],
    [use("erase", {})],
    [say("No idea.")],
  );
  const { code, output } = await evaluate({ ...ada, "scenarios/old.json": scenario({}) }, ["--runs", "6"]);
  expect(output).toMatchInlineSnapshot(`
    "fail  1/6  ada: "Who is Ada?" → find
          1× gave name as "Bob", not "Ada"
          1× gave arguments that the schema refuses: data/name must be string
          1× wrote arguments that are not a JSON object: "{\\"name\\":"
          1× chose erase
          1× called no tool, and said "No idea."

    0 of 1 reached 80% with gpt-5.5. Tokens: 7,200 in, 204 out.
    "
  `);
  expect(code).toBe(1);
  expect(ran).toEqual([]);
  expect(model.requests[0].body.tools.map(({ name }) => name)).toEqual(["find", "erase"]);
});

test("--json prints only the report, and four of five pass", async () => {
  model.script(...Array(4).fill([use("find", { name: "Ada" })]), [say("No.")]);
  const { code, stdout } = await evaluate(ada, ["ada", "--json", "--model", "mine"], model.env.chat);
  const report = JSON.parse(stdout);
  expect(report).toMatchObject({ model: "mine", passed: true, scenarios: [{ name: "ada", rate: 0.8 }] });
  expect(report.scenarios[0].runs[0].calls).toEqual([{ tool: "find", arguments: { name: "Ada" } }]);
  expect([code, model.requests[0].body.model]).toEqual([0, "mine"]);
});

test.each([
  ["no key", ada, "set ANTHROPIC_API_KEY", model.env.none],
  ["no prompt", { "scenarios/old.json": scenario({}) }, "has a prompt. Add one"],
  [
    "a broken file",
    { ...ada, "scenarios/b.json": scenario({ prompt: " " }) },
    'scenarios/b.json is not a scenario. "prompt"',
  ],
  ["a widget's tool", { ...ada, "scenarios/b.json": scenario({ prompt: "Go", tool: "poll" }) }, 'shown no tool "poll"'],
])("with %s, nothing is sent", async (_case, files, message, env) => {
  model.script();
  const { code, stderr } = await evaluate(files, [], env);
  expect(stderr).toContain(message);
  expect([code, model.requests]).toEqual([2, []]);
});

test.each([
  [{ status: 429, message: `Too much for ${KEY}` }, [], "Too much for [key]"],
  [[say(gate())], ["--timeout", "0.5"], "no whole reply in 0.5 s"],
])("a model that fails gives no score", async (reply, args, message) => {
  model.script(reply);
  const { code, stdout, stderr } = await evaluate(ada, args);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/\n +at /);
  expect([code, stdout]).toEqual([2, ""]);
});
