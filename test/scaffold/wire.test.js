import { transformSync } from "esbuild";
import fc from "fast-check";
import { expect, test } from "vitest";
import { CannotEdit } from "../../src/scaffold/edit/source-editor.ts";
import { wirePlugins, wireServer } from "../../src/scaffold/edit/wire.ts";
import { instantiate } from "../../src/scaffold/templates/instance.ts";
import { findStarter } from "../../src/scaffold/templates/templates.ts";

const instance = instantiate(findStarter("blank"), { name: "new-one" });
const wire = (source) => wireServer(source, instance, "src/server.ts");
const IMPORT = 'import { defineApp } from "create-mcp-app/server";';

/** Runs a server module in which each import is its own name, and gives what it passes to defineApp. */
function evaluate(source) {
  const module = { exports: {} };
  const imported = { defineApp: (app) => app, newOneTool: "newOneTool" };
  new Function("module", "require", transformSync(source, { loader: "ts", format: "cjs" }).code)(
    module,
    () => imported,
  );
  return module.exports.default;
}

test("keeps comments, indentation and line ends", () => {
  const lines = (...parts) => parts.join("\r\n");
  const before = lines(
    `\ufeff${IMPORT} // why`,
    "export default defineApp({",
    "\ttools: [",
    "\t\ta, // first",
    "\t],",
    '\tname: "x" // last',
    "});",
  );
  expect(wire(before)).toBe(
    lines(
      `\ufeff${IMPORT} // why`,
      'import { newOneTool } from "./tools/new-one.ts";',
      "export default defineApp({",
      "\ttools: [",
      "\t\ta, // first",
      "\t\tnewOneTool,",
      "\t],",
      '\tname: "x", // last',
      '\twidgets: { "new-one": { title: "Greeting", prefersBorder: true } }',
      "});",
    ),
  );
});

test.each([
  'const app = defineApp({ tools: ["a"] }); export default app;',
  'const tools = ["a"]; export default defineApp({ tools });',
  'export const options = { "tools": ["a"] as const } satisfies object; export default defineApp(options);',
  'const more = ["a"]; export default defineApp({ tools: [...more] });',
  'export default defineApp({ tools: [("a")] });',
  'export default defineApp({ description: "tools: []", /* tools: [] */ tools: ["a"] });',
])("finds the list in %s", (body) => {
  expect(evaluate(wire(`${IMPORT}\n${body}`)).tools).toEqual(["a", "newOneTool"]);
});

test.each([
  "export default () => new McpServer({});",
  "export default defineApp({ tools: loadTools() });",
  "export default defineApp({ tools: [], ...rest });",
  "export default defineApp({ ...rest });",
  "const newOneTool = 1; export default defineApp({});",
  "const a = b; const b = a; export default a;",
  "export default defineApp({",
])("declines %s", (body) => {
  expect(() => wire(`${IMPORT}\n${body}`)).toThrow(CannotEdit);
});

test("however the source is laid out, the app gains the tool and the widget and loses nothing", () => {
  const gap = fc.constantFrom("", " ", "\n  ", "\r\n\t", " // note, ]\n", " /* } */ ");
  const listOf = (items, open, close) =>
    fc.tuple(fc.array(gap, { minLength: 8, maxLength: 8 }), fc.boolean()).map(([gaps, comma]) => {
      const body = items.map((item, index) => gaps[index * 2] + item + gaps[index * 2 + 1]).join(",");
      return open + body + (comma && items.length ? "," : "") + gaps[7] + close;
    });
  const tools = fc.subarray(['"a"', `"${"b".repeat(70)}"`]).chain((items) => listOf(items, "tools: [", "]"));
  const widgets = fc.subarray(["old: {}"]).chain((items) => listOf(items, "widgets: {", "}"));
  const source = fc
    .tuple(tools, widgets)
    .chain((members) => fc.shuffledSubarray([...members, 'name: "x"']))
    .chain((members) => listOf(members, `${IMPORT}\nexport default defineApp({`, "});"));
  fc.assert(
    fc.property(source, (text) => {
      const before = evaluate(text);
      expect(evaluate(wire(text))).toEqual({
        ...before,
        tools: [...(before.tools ?? []), "newOneTool"],
        widgets: { ...before.widgets, "new-one": instance.widgetOptions },
      });
    }),
    { seed: 5, numRuns: 500 },
  );
});

test("a list that outgrows its line gets a line an item", () => {
  const long = "a".repeat(85);
  expect(wire(`export default defineApp({\n  tools: [${long}],\n});`)).toContain(
    `  tools: [\n    ${long},\n    newOneTool,\n  ],`,
  );
});

test("so does an app on one line, with any list inside it", () => {
  const wired = (tool) => wire(`export default defineApp({ name: "greeter", tools: [${tool}] });`);
  const widgets = '  widgets: { "new-one": { title: "Greeting", prefersBorder: true } },\n});';
  expect(wired("greet")).toContain(`defineApp({\n  name: "greeter",\n  tools: [greet, newOneTool],\n${widgets}`);
  const long = "a".repeat(45);
  expect(wired(long)).toContain(`  tools: [\n    ${long},\n    newOneTool,\n  ],\n${widgets}`);
});

test("a plugin joins a config once", () => {
  const plugins = [findStarter("svelte").plugin];
  const wired = wirePlugins('export default { external: ["sharp"] };', plugins);
  expect(wired).toBe(
    'import svelte from "esbuild-svelte";\nexport default { external: ["sharp"], plugins: [svelte()] };',
  );
  expect(wirePlugins(wired, plugins)).toBe(wired);
});
