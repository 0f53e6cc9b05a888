import { expect, test } from "vitest";
import { compiledProject, inModule, PNG } from "./support.js";

const CASES = {
  image: [
    '<p>é</p>\n  <img src="logo.png">',
    /Cannot inline "logo\.png"[\s\S]*widgets\/image\.html:2:2[\s\S]*Did you mean "Logo\.PNG"/,
  ],
  script: ['<script src="gone.js"></script>', /Cannot inline "gone\.js": there is no such file/],
  sheet: ['<link rel="stylesheet" href="gone.css">', /Cannot inline "gone\.css"/],
  "css-url": [
    "\n<style>p { background: url(gone.png) }</style>",
    /Could not resolve "gone\.png"[\s\S]*widgets\/css-url\.html:2:/,
  ],
  unknown: ['<img src="_notes">', /Cannot inline "_notes": its type is unknown/],
  frame: ['<iframe src="other.html"></iframe>', /Cannot inline "other\.html" into <iframe>/],
  package: [
    inModule('import "not-installed";'),
    /Could not resolve "not-installed"[\s\S]*widgets\/package\.html:2:7[\s\S]*install it/,
  ],
  syntax: ["<p>\n<script>let a; let a;</script>", /"a" has already been declared[\s\S]*widgets\/syntax\.html:2:19/],
  unclosed: ['<script>const s = "<!--<script>";</script><p>Lost', /never closed/],
  worker: [
    inModule('new Worker(new URL("./w.js", import.meta.url));'),
    /Cannot inline "\.\/w\.js"[\s\S]*worker\.html:2[\s\S]*Correct the path/,
  ],
  "classic-worker": ["<script>new Worker('w.js')</script>", /Cannot inline "w\.js"/],
  "asset-url": [
    inModule('document.title = new URL("../src/keys.js", import.meta.url);'),
    /Cannot inline "\.\.\/src\/keys\.js"[\s\S]*not\s+the\s+server's/,
  ],
  entry: [
    inModule('import app from "../src/server.ts"; app();'),
    /cannot import src\/server\.ts: it is server code[\s\S]*import type/,
  ],
  settings: [inModule('import "./_lib.ts";'), /cannot import src\/settings\.ts[\s\S]*widgets\/_lib\.ts:1/],
  "settings-tag": ['<script src="../src/keys.js"></script>', /cannot import src\/keys\.js/],
  sdk: [inModule('import "create-mcp-app/server";'), /cannot import "create-mcp-app\/server"/],
  utf16: [Buffer.from("\ufeff<p>é</p>", "utf16le"), /utf16\.html is not UTF-8 text/],
  huge: ['<img src="_huge.png">', /"_huge\.png" is over the 20 MB/],
};

const app = compiledProject({
  ...Object.fromEntries(Object.entries(CASES).map(([name, [source]]) => [`widgets/${name}.html`, source])),
  "widgets/_notes": "text",
  "widgets/Logo.PNG": PNG,
  "widgets/_huge.png": Buffer.alloc(20_000_001),
  "widgets/_lib.ts": 'import { key } from "../src/settings.ts"; console.log(key);',
  "src/settings.ts": 'export const key = "hunter2"; export interface Shape { n: number }',
  "src/keys.js": 'var key = "hunter2";',
  "widgets/generated.html": inModule(`window.result = 2;
window.locate = () => new URL("unused.wasm", import.meta.url);
window.other = () => new URL(/* @vite-ignore */ "ignored.wasm", import.meta.url);`),
  "widgets/near-miss.html": '<script type="module" src="_types.ts"></script>',
  "widgets/_types.ts":
    'import type { Shape } from "../src/settings.ts";\n// new Worker("./w.js")\nwindow.result = ({ n: 1 } satisfies Shape).n;',
});

test.each(Object.keys(CASES))("%s is an error that names its cause", async (name) => {
  await expect(app.html(name)).rejects.toThrow(CASES[name][1]);
});

test("a URL of a file that isn't there is a warning, as generated code may never load it", async () => {
  expect(await app.run("generated")).toEqual({ result: 2, problems: [] });
  await app.dev.waitFor(/generated\.html:3: new URL\("unused\.wasm".*@vite-ignore.*\[relative-url\]/);
  expect(app.dev.output).not.toContain("ignored.wasm");
});

test("types from the server, and code in comments, are fine", async () => {
  expect(await app.run("near-miss")).toEqual({ result: 1, problems: [] });
});
