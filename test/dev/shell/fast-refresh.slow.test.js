import { expect, test } from "vitest";
import { liveApp, shows, unrestoredIn } from "./support.js";

const counter = (label, { top = "", hook = "" } = {}) => `import { useState } from "react";
import format, { unit } from "./format.ts";
${top}
export function Counter() {
  ${hook}
  const [count, setCount] = useState(0);
  return <button type="button" onClick={() => setCount(count + 1)}>${label} {format(count)} {unit}</button>;
}`;

const FILES = {
  "widgets/card/index.html": '<!doctype html><div id="root"></div><script type="module" src="./main.tsx"></script>',
  "widgets/card/main.tsx": `import { App } from "@modelcontextprotocol/ext-apps";
    import { StrictMode } from "react";
    import { createRoot } from "react-dom/client";
    import { Counter } from "./counter.tsx";
    createRoot(document.querySelector("#root")!).render(<StrictMode><Counter /></StrictMode>);
    await new App({ name: "react", version: "1" }).connect();`,
  "widgets/card/format.ts": 'export default (n: number) => "n=" + n;\nexport const unit = "clicks", other = "taps";',
  "widgets/card/counter.tsx": counter("one"),
};

async function clickedTwice(options) {
  const app = await liveApp(FILES);
  const view = await app.chat.mount("show", {}, options);
  await shows(view, "one n=0 clicks");
  await (await view.frame()).click("button", { clickCount: 2 });
  await shows(view, "one n=2");
  return { ...app, view, edit: (...source) => app.project.write("widgets/card/counter.tsx", counter(...source)) };
}

test.each([{}, { sandbox: "allow-scripts", routes: ["serverTools"] }])(
  "component state survives edits (%o)",
  async (options) => {
    const { view, edit } = await clickedTwice(options);
    edit("two");
    await shows(view, "two n=2 clicks");
    edit("three <Extra />", { top: 'import { memo } from "react";\nconst Extra = memo(() => <i>extra</i>);' });
    await shows(view, "three extra n=2 clicks");
    await (await view.frame()).click("button");
    await shows(view, "three extra n=3 clicks");
  },
);

test("text that looks like an import doesn't cost the state", async () => {
  const { view, edit } = await clickedTwice();
  edit("{sample.length}", { top: 'const sample = `import("a");\nimport b from "b";\n`;' });
  await shows(view, "32 n=2 clicks");
});

test("state outlasts a syntax error, and errors in a swapped component keep their place", async () => {
  const { view, edit, dev } = await clickedTwice();
  edit("<broken");
  expect(await view.outer.getByRole("alert").innerText()).toContain("widgets/card/counter.tsx:7");
  edit("fixed", { hook: 'console.log("rendered");' });
  await shows(view, "fixed n=2");
  await dev.waitFor(/console\.log: rendered \(widgets\/card\/counter\.tsx:5:11\)/);
});

test("a component that threw while rendering comes back with the fix", async () => {
  const { view, edit, dev } = await clickedTwice();
  edit("two", { hook: 'throw new Error("in render");' });
  await dev.waitFor(/Uncaught Error: in render\s+at widgets\/card\/counter\.tsx:5/);
  edit("three");
  await shows(view, "three n=");
});

test("typed text outlasts a new hook, a new parent, and a render error", async () => {
  const form = (label, { hook = "", tag = "" } = {}) => `import { useState } from "react";
    export function Counter() {
      ${hook}
      const [text, setText] = useState("");
      return <main><p>${label} {text}</p><input name="a" value={text} onChange={(event) => setText(event.target.value)} /><${tag}><input name="b" /></${tag}></main>;
    }`;
  const { chat, project } = await liveApp({ ...FILES, "widgets/card/counter.tsx": form("one") });
  const view = await chat.mount("show");
  await shows(view, "one");
  const frame = await view.frame();
  await frame.fill("[name=a]", "controlled");
  await frame.fill("[name=b]", "loose");
  async function expectKept(label, options) {
    project.write("widgets/card/counter.tsx", form(label, options));
    await shows(view, `${label} controlled`);
    await expect.poll(() => view.evaluate(() => document.querySelector("[name=b]").value)).toBe("loose");
  }
  await expectKept("two", { hook: "useState(0);" });
  await expectKept("three", { hook: "useState(0);", tag: "div" });
  project.write("widgets/card/counter.tsx", form("broken", { hook: 'throw new Error("in render");' }));
  await expect.poll(() => unrestoredIn(view.outer)).toEqual(["controlled", "loose"]);
  await expectKept("four");
  await expect.poll(() => unrestoredIn(view.outer)).toEqual([]);
});

test.each([
  ["a change of hooks", ({ edit }) => edit("two", { hook: "useState('new');" }), "two n=0"],
  ["an export that is no component", ({ edit }) => edit("two", { top: "export const limit = 3;" }), "two n=0"],
  [
    "an import that the page lacks",
    ({ edit }) => edit("{other}", { top: 'import { other } from "./format.ts";' }),
    "taps n=0",
  ],
  [
    "an edit to a plain module",
    ({ project }) => project.write("widgets/card/format.ts", 'export default String; export const unit = "hits";'),
    "one 0 hits",
  ],
])("%s starts afresh", async (_, change, expected) => {
  const app = await clickedTwice();
  change(app);
  await shows(app.view, expected);
});
