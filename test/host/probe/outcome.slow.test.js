// What a person would see is wrong with a page, and pages that only resemble those.
import { once } from "node:events";
import { createServer } from "node:http";
import { startApp } from "create-mcp-app/testing";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { joined } from "../../commands/check/cases/browser.js";
import { page } from "../../commands/check/fixture.js";
import { serverSource } from "../../support/apps.js";
import { startDev } from "../../support/process.js";
import { createProject } from "../../support/project.js";
import { text, widget } from "../fixture.js";
import { hostFor, rules } from "../support.js";

const files = createServer(({ url }, res) => {
  if (url === "/rows") return res.end("[]");
  if (url === "/logo.svg")
    return res.writeHead(200, { "content-type": "image/svg+xml" }).end('<svg xmlns="http://www.w3.org/2000/svg"/>');
  res.writeHead(404, { "content-type": "text/html", "access-control-allow-origin": "*" }).end("<html>Not found</html>");
});
await once(files.listen(0, "127.0.0.1"), "listening");
afterAll(() => void files.close().closeAllConnections());
const origin = `http://127.0.0.1:${files.address().port}`;

const tools = { show: { html: "", ui: { csp: { resourceDomains: [origin], connectDomains: [origin] } } } };
const open = hostFor(tools);

/** `draw` runs when the result has come. It has `data`, and `add(html)`. */
function show({ draw = "", data, html, ...parts }, options) {
  const script = `const { structuredContent: data } = await result;
    const add = (html) => root.insertAdjacentHTML("beforeend", html);\n${draw}`;
  tools.show.html = html ?? page({ ...parts, script });
  const result = text("Done", { structuredContent: data });
  return open("show", { result, deadlines: { outcome: 200, ignoredResult: 200 }, ...options });
}

const menu = (style) => `<ul style="margin: 0; ${style}">${"<li>Monday".repeat(20)}</ul>`;
const NAME = { name: "Ada" };

/** Each page has one mistake of each rule, as a page reports only its first of a kind. */
const PAGES = [
  [
    ["broken-value", /"Team: undefined" in p/, { script: 'add("<p>Team: " + data.team)' }],
    ["clipped-content", /"Monday" in li.*bottom edge/, { body: menu("position: absolute; top: 10px") }],
    [
      "failed-load",
      /gone\.png, but it failed to load: the server answered/,
      { body: `<img src="${origin}/gone.png">` },
    ],
    ["unreadable-text", /dark theme, "Quiet" in p.*#222222 on #1b1c1f/, { body: '<p style="color: #222">Quiet</p>' }],
  ],
  [
    ["broken-value", /"NaNkm" in input/, { script: 'add("<input value=" + data.far * 2 + "km>")' }],
    ["clipped-content", /top edge/, { body: menu("position: fixed; bottom: 0") }],
    ["failed-load", /paper\.png.*the server answered/, { css: `main { background: url(${origin}/paper.png) }` }],
    ["unreadable-text", /#f2f2f4 on #ffffff/, { body: '<div style="background: oklch(1 0 0)"><p>Card</p></div>' }],
  ],
  [
    [
      "broken-value",
      /\[object Object]/,
      { body: "<p id=host></p>", script: 'host.attachShadow({ mode: "open" }).innerHTML = "<b>" + data' },
    ],
    ["clipped-content", /bottom edge/, { css: "main { height: 40px }", body: menu("") }],
    [
      "failed-load",
      /a\.woff2.*HTTP 404/,
      { css: `@font-face { font-family: A; src: url(${origin}/a.woff2) } main { font-family: A }` },
    ],
    ["unreadable-text", /"May" in text/, { body: '<svg><text y="20">May</text></svg>' }],
  ],
  [
    ["failed-load", /rows.*CORS policy: No 'Access-Control/, { script: `fetch("${origin}/rows").catch(() => {})` }],
    ["unreadable-text", /"Hello".*on #ffffff/, { css: ":root { color-scheme: normal }" }],
  ],
];

test.each(PAGES.map((mistakes) => [mistakes]))("the mistakes of page %# are found", async (mistakes) => {
  const { script: draw, ...parts } = joined(mistakes.map(([, , part]) => part));
  const { problems } = await show({ ...parts, draw, data: NAME }, { theme: "dark" });
  expect(problems.toSorted((a, b) => a.rule.localeCompare(b.rule))).toMatchObject(
    mistakes.map(([rule, cause]) => ({ rule, cause: expect.stringMatching(cause) })),
  );
});

test("what only resembles those is no problem, in either theme", async () => {
  const body = `<p>This page may say undefined.</p><input aria-label="Note">
    <p style="color: #777">Faint</p><p style="color: transparent">A text layer</p>
    <p style="color: #222" aria-hidden="true">Watermark</p><button disabled style="color: #eee; background: #fff">Off</button>
    <p><span style="color: #888; background: #888">Spoiler</span> <span style="color: #eee">★</span></p>
    <p style="color: #fff; background: linear-gradient(navy, teal)">Banner</p>
    <div style="position: relative; color: #fff"><i style="position: absolute; inset: 0; background: navy"></i><b style="position: relative">Caption</b></div>
    <svg height="30"><rect width="90" height="30" fill="gold"/><text y="20">Bar</text></svg>
    <a href="#root" style="position: absolute; top: -40px">Skip</a>
    ${menu("position: fixed; top: 0; left: 100%")}${menu("position: fixed; top: 100%")}
    ${menu("position: absolute; top: 100%; visibility: hidden")}
    <div style="position: relative; height: 30px; overflow: auto">${menu("position: absolute")}</div>
    <img alt="" src="${origin}/logo.svg"><img src="${origin}/avatar.png" onerror="this.replaceWith('AL')">`;
  const draw = `add("<p>" + data.reading + "<p>The slope is undefined here<p><code>" + {} + "</code><p hidden>" + {});
    new Image().src = "${origin}/probe.png";
    await fetch("${origin}/missing");`;
  for (const theme of ["light", "dark"]) {
    const view = await show({ body, draw, data: { reading: "NaN" } }, { theme });
    await view.frame.getByLabel("Note").fill("[object Object]");
    await view.settled();
    expect(view.problems).toEqual([]);
  }
});

test("a page is judged again after a click and a change of theme", async () => {
  const body = `<button style="color: light-dark(black, #222); background: none" onclick="this.append(' ' + this.count)">Add</button>`;
  const view = await show({ html: widget({ body }) });
  expect(rules(view)).toEqual([]);
  await view.frame.getByRole("button").click();
  await view.settled();
  await view.setContext({ theme: "dark" });
  expect(rules(view)).toEqual(["broken-value", "unreadable-text"]);
});

test("a page that ignores its data is a problem until it changes", async () => {
  const view = await show({ data: NAME, draw: "root.textContent = root.textContent" });
  expect(rules(view)).toEqual(["ignored-result"]);
  await view.frame.evaluate(() => root.append("Ada"));
  await expect.poll(() => rules(view)).toEqual([]);
});

test.each([
  ["the data only echoes the input", { data: { ...NAME, ok: true } }, []],
  ["it may draw on a canvas", { data: { size: 3 }, body: "<canvas></canvas>" }, []],
  ["it has thrown", { data: { size: 3 }, draw: "data.rows.length" }, ["uncaught-error"]],
])("an unchanged page has not ignored its data if %s", async (_why, parts, expected) => {
  expect(rules(await show(parts, { arguments: NAME }))).toEqual(expected);
});

test("under a fault, storage throws and a refusal names the fault", async () => {
  const draw = `window.thrown = [() => localStorage, () => indexedDB.open("a"), () => document.cookie].map((use) => {
      try { use(); } catch ({ name }) { return name; }
    });
    await request("ui/message", { role: "user", content: [] });
    sessionStorage.seen = 1;`;
  const view = await show({ draw }, { faults: ["no-storage", "no-messages"] });
  expect(await view.frame.evaluate(() => thrown)).toEqual(Array(3).fill("SecurityError"));
  expect(view.problems).toMatchObject([
    { cause: expect.stringContaining('the fault "no-messages"') },
    { rule: "uncaught-error", fix: expect.stringContaining("may have no storage") },
  ]);
});

test("under live reload, a widget gets an array and has no storage, and the terminal tells what it shows", async () => {
  const project = createProject({
    "src/server.ts":
      serverSource(`{ name: "list", widget: "list", outputSchema: z.array(z.object({ name: z.string() })),
      handler: () => ({ ...text("One"), structuredContent: [{ name: "Ada" }] }) }`),
    "widgets/list.html": `<!doctype html><p id="out"></p><script type="module">
      import { connectWidget } from "create-mcp-app/widget";
      connectWidget().onData(([{ name, team }]) => { out.textContent = name + " " + team; localStorage.seen = 1; });
    </script>`,
  });
  const dev = await startDev(project.root);
  onTestFinished(() => dev.stop());
  const app = await startApp({ url: dev.url });
  onTestFinished(() => app.close());
  const view = await app.openWidget("list", {}, { faults: ["no-storage"] });
  expect(view.problems).toMatchObject([
    { rule: "non-object-output" },
    { cause: expect.stringContaining("'localStorage'") },
    { rule: "broken-value" },
  ]);
  await dev.waitFor(/at widgets\/list\.html:3:/);
  await dev.waitFor(/shows "Ada undefined" in p#out/);
});
