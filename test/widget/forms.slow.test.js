import { afterAll, beforeAll, expect, test } from "vitest";
import { startApp } from "../../dist/tools/testing.js";
import { serverSource, widgetSource } from "../support/apps.js";
import { createProject } from "../support/project.js";

const BODY = `<form id="full"><input id="who" name="who" required><button id="save" name="do" value="save"><b>Save</b></button>
  <button id="draft" formnovalidate>Draft</button><button id="plain" type="button">Plain</button>
  <button id="refused" onclick="event.preventDefault()">No</button><button id="quiet" onclick="event.stopPropagation()">Quiet</button></form>
  <button id="outside" form="full">Outside</button>
  <form id="search"><input id="query" name="action"></form><form id="pair"><input id="first"><input></form>
  <dialog id="box" open style="position: static"><form id="ask" method="dialog"><button id="yes" value="yes">Yes</button></form></dialog>`;
const LOG = `window.log = [];
  addEventListener("submit", (event) => {
    log.push(["submit", event.target.id, event.submitter?.id, ...new FormData(event.target, event.submitter).values()].join(" "));
    event.target.requestSubmit();
    if (event.target !== ask) event.preventDefault();
  });
  addEventListener("invalid", ({ target }) => log.push("invalid " + target.id), true);
  query.onchange = () => log.push("change");`;

const connecting = (entry) =>
  `<!doctype html>${BODY}<script type="module">import { connectWidget } from "${entry}"; connectWidget(); ${LOG}</script>`;

const project = createProject({
  "src/server.ts": serverSource(
    ["ours", "lite", "native"]
      .map((name) => `{ name: "${name}", widget: "${name}", handler: () => text("ok") }`)
      .join(),
  ),
  "widgets/native.html": widgetSource(BODY, LOG),
  "widgets/ours.html": connecting("create-mcp-app/widget"),
  "widgets/lite.html": connecting("create-mcp-app/lite"),
});
let app;
beforeAll(async () => {
  app = await startApp({ root: project.root });
});
afterAll(() => app.close());

test.each([
  ["the browser itself, where forms are allowed", "native", "claude"],
  ["connectWidget, where forms are allowed", "ours", "claude"],
  ["connectWidget, where they are not", "ours", "spec"],
  ["a lite widget, where they are not", "lite", "spec"],
])("%s, submits a form once for each way", async (_title, tool, host) => {
  const widget = await app.openWidget(tool, {}, { host });
  const { frame } = widget;
  for (const id of ["save", "draft"]) await frame.locator(`#${id}`).dispatchEvent("click");
  await frame.fill("#who", "Ada");
  await frame.press("#who", "Enter");
  for (const selector of ["#save b", "#plain", "#refused", "#quiet", "#outside", "#yes"]) await frame.click(selector);
  await frame.fill("#query", "tea");
  await frame.press("#query", "Enter");
  await frame.press("#first", "Enter");
  await frame.evaluate(() => {
    full.requestSubmit();
    full.requestSubmit(draft);
    log.push(`dialog ${box.open} ${box.returnValue}`);
  });
  expect(await frame.evaluate(() => log)).toEqual([
    "invalid who",
    "submit full draft ",
    "submit full save Ada save",
    "submit full save Ada save",
    "submit full quiet Ada",
    "submit full outside Ada",
    "submit ask yes",
    "change",
    "submit search  tea",
    "submit full  Ada",
    "submit full draft Ada",
    "dialog false yes",
  ]);
  await widget.settled();
  if (tool === "ours") expect(widget.problems).toEqual([]);
  await widget.close();
});

test("a form that is really sent to a URL is still reported", async () => {
  const widget = await app.openWidget("ours");
  await widget.frame.evaluate(() => {
    ask.setAttribute("method", "post");
    ask.setAttribute("action", "/order");
    yes.click();
  });
  await expect.poll(() => widget.problems.map(({ rule }) => rule)).toContain("blocked-form");
});
