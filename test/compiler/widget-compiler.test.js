import { expect, test } from "vitest";
import { Libraries } from "../../src/compiler/bundle/libraries.ts";
import { WidgetCompiler } from "../../src/compiler/widget-compiler.ts";
import { projectWith } from "../../src/project/project.ts";
import { createProject } from "../support/project.js";

async function compile(files, mode = "production") {
  const { root, path } = createProject(files);
  const compiler = new WidgetCompiler(projectWith(root), mode, new Libraries(root, mode));
  return compiler.compile(path("widgets/card.html")).finally(() => compiler.dispose());
}

const SCRIPT = '<script type="module" src="_main.tsx"></script>';

test.each([
  ["a style element", { "widgets/card.html": "<p>\r\n<style>\r\np { width 300px }</style>" }, "widgets/card.html:3"],
  [
    "a style element that refers to a URL",
    { "widgets/card.html": "<style>\np { colr: red; background: url(https://example.com/a.png) }</style>" },
    "widgets/card.html:2",
  ],
  [
    "a linked sheet",
    { "widgets/card.html": '<link rel="stylesheet" href="_a.css">', "widgets/_a.css": "\np { color: red;\n\nb {}\n" },
    "widgets/_a.css:2",
  ],
  [
    "an imported sheet",
    { "widgets/card.html": SCRIPT, "widgets/_main.tsx": 'import "./_a.css";', "widgets/_a.css": "p {}\n// Red\nb {}" },
    "widgets/_a.css:2",
  ],
])("broken CSS in %s is a warning at its line", async (_where, files, expected) => {
  const { warnings } = await compile(files);
  expect(warnings.map(({ rule, place }) => `${rule} ${place.file}:${place.line}`)).toEqual([`css-syntax ${expected}`]);
});

test.each([
  "p { color: {{color}} }",
  "@scope (.a) to (.b) { :scope { opacity: 0 } } @starting-style { p { &:hover { opacity: 0 } } }",
])("%s is no warning", async (css) => {
  expect((await compile({ "widgets/card.html": `<style>${css}</style>` })).warnings).toEqual([]);
});

test("a page's script runs in a project that declares no side effects", async () => {
  const files = { "package.json": '{ "sideEffects": false }', "widgets/_main.tsx": 'document.title = "Ran";' };
  expect((await compile({ ...files, "widgets/card.html": SCRIPT })).parts.join("")).toContain('document.title="Ran"');
});

const PREACT = '{ "compilerOptions": { "jsx": "react-jsx", "jsxImportSource": "preact" } }';

test.each([
  ["an extended tsconfig", { "tsconfig.json": '{ "extends": "./base.json" }', "base.json": PREACT }],
  ["the widgets' own tsconfig", { "widgets/tsconfig.json": PREACT }],
])("dev compiles JSX for Preact if %s says so", async (_where, files) => {
  const main = "export function Card() { return <p>Hi</p>; }\nconsole.log(<Card />);";
  const { parts } = await compile({ ...files, "widgets/card.html": SCRIPT, "widgets/_main.tsx": main }, "live");
  // Each library's own mark on the elements that it makes.
  expect([/\b__k:/, /react\.transitional\.element/].map((mark) => mark.test(parts.join("")))).toEqual([true, false]);
});
