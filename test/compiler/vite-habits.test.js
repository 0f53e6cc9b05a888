import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { liveApp, shows } from "../dev/shell/support.js";
import { mcpApp } from "../support/process.js";
import { createProject } from "../support/project.js";
import { compiledProject, inModule, PNG } from "./support.js";

const ENV =
  "\ufeffVITE_PRODUCT=Café </script>\r\nPUBLIC_URL=https://example.com\r\nPUBLIC_UNUSED=spare\r\nKEY=hunter2\r\n";
const SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="3" height="3"><title>é #1</title></svg>';

const REFUSED = {
  secret: [
    "alert(import.meta.env.KEY)",
    /env\.KEY doesn't exist in a widget\. Anyone can[\s\S]*secret\.html:2:6[\s\S]*PUBLIC_KEY/,
  ],
  brackets: ['alert(import.meta.env["KEY"])', /env\.KEY doesn't exist/],
  optional: ["alert(import.meta.env?.KEY)", /env\.KEY doesn't exist/],
  destructured: ["const { MODE, KEY: key } = import.meta.env; alert(MODE + key)", /env\.KEY doesn't exist/],
  unset: ["alert(import.meta.env.VITE_PRODUKT)", /VITE_PRODUKT is not set in \.env/],
  process: ["alert(process.env.KEY)", /process\.env\.KEY doesn't exist in a widget/],
  "process-public": ["alert(process.env.VITE_PRODUCT)", /Read import\.meta\.env\.VITE_PRODUCT/],
  "in-file": ['import "./_reads.ts"', /env\.KEY doesn't exist[\s\S]*_reads\.ts:2/],
  "in-worker": ['import W from "./_reads.ts?worker"; new W()', /env\.KEY doesn't exist[\s\S]*_reads\.ts:2/],
  "server-in-worker": ['import W from "./_leaks.ts?worker"; new W()', /cannot import src\/server\.ts/],
  "worker-cycle": ['import W from "./_ping.js?worker"; new W()', /_ping\.js: it is started by a worker that it starts/],
  "bad-inline": [
    'import css from "./_broken.css?inline"; alert(css)',
    /Could not resolve "gone\.png"[\s\S]*_broken\.css:1/,
  ],
};

const app = compiledProject({
  ...Object.fromEntries(Object.entries(REFUSED).map(([name, [code]]) => [`widgets/${name}.html`, inModule(code)])),
  ".env": ENV,
  "widgets/_reads.ts": "\nalert(import.meta.env.KEY as string);",
  "widgets/_leaks.ts": 'import "../src/server.ts";',
  "widgets/_ping.js": 'new Worker(new URL("./_pong.js", import.meta.url));',
  "widgets/_pong.js": 'new Worker(new URL("./_ping.js", import.meta.url));',
  "widgets/_broken.css": "p { background: url(gone.png) }",
  "widgets/env.html": `<script>var classic = [import.meta.env.MODE, process.env.NODE_ENV];</script>
    ${inModule('window.result = [...classic, import.meta.env.DEV, import.meta.env.VITE_PRODUCT, import.meta.env.VITE_UNSET ?? "fallback"];')}`,
  "widgets/whole.html": inModule(
    'window.result = [import.meta.env, import.meta.env["KE" + location.hash + "Y"] ?? null];',
  ),
  "src/shared/config.ts": 'export const config = { name: "shared", key: () => process.env.KEY };',
  "widgets/harmless.html": inModule(`import { config } from "../src/shared/config.ts";
    // import.meta.env.KEY
    window.result = [config.name, "import.meta.env.KEY", typeof process === "undefined" ? "none" : process.env.KEY];`),

  "widgets/queries/index.html":
    '<link rel="icon" href="/dot.png"><p id="p"></p><script type="module" src="/main.js"></script>',
  "widgets/queries/public/dot.png": PNG,
  "widgets/queries/a.svg": SVG,
  "widgets/queries/notes.md": "\ufeff# Né\n",
  "widgets/queries/code.ts": "const n: number = 1;",
  "widgets/queries/sheet.css": '@import "./more.css";',
  "widgets/queries/more.css": "p { order: 9; background: url(/dot.png) }",
  "widgets/queries/main.js": `import raw from "./a.svg?raw"; import url from "./a.svg?url"; import dot from "/dot.png?inline";
    import plain from "/a.svg"; import notes from "./notes.md?raw"; import notesUrl from "./notes.md?url"; import code from "./code.ts?raw";
    import css from "./sheet.css?inline"; import rawCss from "./sheet.css?raw"; import cssUrl from "./sheet.css?url";
    import manifest from "react/package.json?raw";
    const read = async (url) => (await fetch(url)).text();
    window.result = async () => ({
      hasQuotes: /["']/.test(url + plain), raw, url: await read(url), dot, notes, notesUrl: await read(notesUrl), code, css, rawCss, cssUrl: await read(cssUrl),
      order: getComputedStyle(p).order, name: JSON.parse(manifest).name,
    });`,
});

const works = async (name, result) => expect(await app.run(name)).toEqual({ result, problems: [] });

test("a widget holds the public variables that it reads, and no others", async () => {
  await works("env", ["production", "production", false, "Café </script>", "fallback"]);
  expect(await app.html("env")).not.toMatch(/hunter2|spare/);
});

test("import.meta.env as a whole has only what is public", async () => {
  const variables = { VITE_PRODUCT: "Café </script>", PUBLIC_URL: "https://example.com", PUBLIC_UNUSED: "spare" };
  await works("whole", [expect.objectContaining({ MODE: "production", DEV: false, PROD: true, ...variables }), null]);
  expect(await app.html("whole")).not.toContain("hunter2");
});

test("a variable in a comment, a string, a guarded branch or shared code is no error", async () => {
  await works("harmless", ["shared", "import.meta.env.KEY", "none"]);
});

test.each(Object.keys(REFUSED))("%s is an error that says why", async (name) => {
  const { message } = await app.html(name).catch((error) => error);
  expect(message).toMatch(REFUSED[name][1]);
  expect(message).not.toContain("hunter2");
});

test("?raw, ?url and ?inline give what they give in Vite", async () => {
  const dot = `data:image/png;base64,${PNG.toString("base64")}`;
  const css = `p{order:9;background:url(${dot})}\n`;
  await works("queries", {
    ...{ raw: SVG, url: SVG, dot, notes: "# Né\n", notesUrl: "# Né\n", code: "const n: number = 1;", name: "react" },
    ...{ hasQuotes: false, css, cssUrl: css, rawCss: '@import "./more.css";', order: "0" },
  });
});

test("a build takes a public variable from the real environment first", async () => {
  const { root, path } = createProject({
    ".env": ENV,
    "widgets/a.html": inModule("alert(import.meta.env.VITE_PRODUCT)"),
  });
  const built = await mcpApp(["build", "--target", "widgets"], { cwd: root, env: { VITE_PRODUCT: "from CI" } });
  expect(built.code, built.output).toBe(0);
  const file = readdirSync(path("dist"), { recursive: true }).find((name) => name.endsWith(".html"));
  expect(readFileSync(path(`dist/${file}`), "utf8")).toContain('alert("from CI")');
});

test("dev follows .env and files imported as text, and a component that reads them keeps its state", async () => {
  const counter = (label) => `import { useState } from "react"; import css from "./a.css?inline";
    export function Counter() {
      const [count, setCount] = useState(0);
      return <button onClick={() => setCount(count + 1)}>${label} {count} {import.meta.env.MODE} {import.meta.env.PUBLIC_NAME} {css.match(/order: \\d/)}</button>;
    }`;
  const { project, chat } = await liveApp({
    ".env": "PUBLIC_NAME=Ada",
    "widgets/card/index.html": '<!doctype html><div id="root"></div><script type="module" src="./main.tsx"></script>',
    "widgets/card/main.tsx": `import { App } from "@modelcontextprotocol/ext-apps";
      import { createRoot } from "react-dom/client"; import { Counter } from "./counter.tsx";
      const { DEV } = import.meta.env;
      createRoot(root).render(DEV && <Counter />);
      await new App({ name: "react", version: "1" }).connect();`,
    "widgets/card/counter.tsx": counter("one"),
    "widgets/card/a.css": "p { order: 1 }",
  });
  const view = await chat.mount("show");
  await shows(view, "one 0 development Ada order: 1");
  await (await view.frame()).click("button");
  project.write("widgets/card/counter.tsx", counter("two"));
  await shows(view, "two 1 development Ada");
  project.write(".env", "PUBLIC_NAME=Grace");
  await shows(view, "Grace order: 1");
  project.write("widgets/card/a.css", "p { order: 2 }");
  await shows(view, "Grace order: 2");
});
