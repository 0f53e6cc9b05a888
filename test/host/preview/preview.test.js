import { beforeAll, expect, test } from "vitest";
import { serverSource, widgetSource } from "../../support/apps.js";
import { newPage } from "../../support/browser.js";
import { setPageDeadlines } from "../../support/deadlines.js";
import { startDev } from "../../support/process.js";
import { createProject } from "../../support/project.js";

const widget = (label) =>
  widgetSource(`<p>${label}</p>`, "window.got = new Promise((resolve) => (app.ontoolresult = resolve));");
const project = createProject({
  "widgets/a.html": widget("one"),
  "src/server.ts": serverSource(
    `{ name: "add", inputSchema: z.object({ n: z.number() }), async handler({ n }, { mcpReq }) {
       await mcpReq.notify({ method: "notifications/progress", params: { progressToken: mcpReq._meta.progressToken, progress: 5 } });
       return text(n + 1);
     } },
     { name: "hidden", visibility: ["model"], handler: () => text("") }`,
  ),
});
let dev;
let page;
beforeAll(async () => {
  [dev, page] = await Promise.all([startDev(project.root), newPage()]);
});

const open = (query) => page.goto(`${dev.origin}/widget-preview?${new URLSearchParams(query)}`);

test.each([
  ["a JSON object", '{ "a": "</script><script>alert(1)</script>", "b": "$& é+%20" }', true],
  ["a JSON list", "[1, 2]", false],
  ["text", "plain <!-- <script> text\r\n", false],
  ["nothing", "", false],
  ["200,000 characters", "語".repeat(200_000), false],
])("a payload of %s arrives verbatim", async (_, payload, isObject) => {
  await open({ payload });
  const result = await page.evaluate(() => got);
  expect(result.content).toEqual([{ type: "text", text: payload }]);
  expect(result.structuredContent).toEqual(isObject ? JSON.parse(payload) : undefined);
});

test("the widget is the page, in the theme asked for and under its CSP", async () => {
  await open({ payload: "{}", theme: "dark", widget: "a" });
  await page.evaluate(() => got);
  expect(page.frames()).toHaveLength(1);
  expect(await page.evaluate(() => [app.getHostContext().theme, document.compatMode, document.body.innerText])).toEqual(
    ["dark", "CSS1Compat", "one"],
  );
  expect(
    await page.evaluate(() =>
      fetch("/mcp", { method: "POST" }).then(
        () => "reached",
        () => "blocked",
      ),
    ),
  ).toBe("blocked");
  await dev.waitFor(/widget a error The CSP blocked/);
});

test("every App method works", async () => {
  const logged = [];
  page.on("console", (message) => logged.push(message.text()));
  await open({ payload: "{}" });
  const answers = await page.evaluate(async () => {
    await got;
    const content = [{ type: "text", text: "Hello host" }];
    const steps = [];
    const sum = await app.callServerTool(
      { name: "add", arguments: { n: 1 } },
      { onprogress: ({ progress }) => steps.push(progress) },
    );
    await Promise.all([
      app.sendMessage({ role: "user", content }),
      app.updateModelContext({ content }),
      app.openLink({ url: "https://example.com/" }),
      app.downloadFile({ contents: [{ type: "resource", resource: { uri: "file:///a.txt", text: "a" } }] }),
      app.sendLog({ level: "info", data: "logged" }),
      app.setViewState({ page: 2 }),
      app.requestTeardown(),
      app.createSamplingMessage({ messages: [], maxTokens: 1 }),
    ]);
    const { resources } = await app.listServerResources();
    const read = await app.readServerResource({ uri: resources[0].uri });
    const refusal = await app.callServerTool({ name: "hidden" }).catch((error) => error.message);
    return [
      sum.content[0].text,
      steps,
      (await app.requestDisplayMode({ mode: "fullscreen" })).mode,
      read.contents[0].text.includes("<p>one"),
      refusal,
    ];
  });
  expect(answers).toEqual(["2", [5], "fullscreen", true, expect.stringContaining("only the model may call")]);
  expect(logged.join("\n")).toMatch(/ui\/message .*Hello host/);
  await dev.waitFor(/widget a to host: ui\/open-link .*example\.com/);
});

test("view state outlives a reload", async () => {
  await open({ payload: "state" });
  await page.evaluate(() => got.then(() => app.setViewState({ page: 3 })));
  await page.reload();
  expect(await page.evaluate(() => got.then(() => app.getHostContext().viewState))).toEqual({ page: 3 });
});

test("a request that hosts reject is rejected, and the terminal says why", async () => {
  await open({ payload: "{}" });
  expect(await page.evaluate(() => got.then(() => app.openLink({ url: "nowhere" })))).toEqual({ isError: true });
  await dev.waitFor(/widget a problem: .*nowhere is not a full web address/);
});

test("the tab reloads on save, through an error and back", async () => {
  await open({ payload: "{}" });
  project.write("widgets/a.html", '<img src="<b>gone</b>.png">');
  await page.getByRole("alert").getByText('Cannot inline "<b>gone</b>.png"').waitFor();
  project.write("widgets/a.html", widget("two"));
  await page.getByText("two").waitFor();
  expect((await page.evaluate(() => got)).structuredContent).toEqual({});
  expect(dev.output).not.toContain("leaves-page");
});

const openRaw = (query) => page.goto(`${dev.origin}/widget-preview?${query}`, { waitUntil: "commit" });

test.each([
  '{"team":"R&D"}',
  '{"tags":["#1", "#fff"],"sum":"1+1 = 2","big":1e+21}',
  '{"link":"/a?b=1&widget=c&theme=d#e","quote":"\\"&\\\\","share":"100% é"}',
])("the payload %s works as typed, with parameters on both sides", async (payload) => {
  await openRaw(`theme=dark&payload=${payload}&widget=a#/route`);
  await page.getByText("two").waitFor();
  const result = await page.evaluate(() => got);
  expect(result).toMatchObject({ content: [{ text: payload }], structuredContent: JSON.parse(payload) });
  expect(await page.evaluate(() => [app.getHostContext().theme, location.hash])).toEqual(["dark", "#/route"]);
});

test.each([
  ['{"a":1,}', 'a trailing comma at character 8, in: {"a":1,}'],
  ['{"a":"#1" "b":2}', "comma expected at character 11"],
  ["{a:1}", "not JSON: invalid symbol at character 2"],
  ['{"a":"5%de"}', "Write a percent sign as %25"],
])("the typed payload %s gets its cause", async (payload, cause) => {
  await openRaw(`payload=${payload}`);
  await page.getByRole("alert").getByText(cause).waitFor();
});

test("a link with a likely mistake is shown, with a warning in the terminal", async () => {
  await open({ payload: '{"a":[1,]}' });
  expect((await page.evaluate(() => got)).content[0].text).toBe('{"a":[1,]}');
  await dev.waitFor(/preview warning The payload is not JSON: a trailing comma/);
  await openRaw("payload=R&D");
  await dev.waitFor(/preview warning The parameter "D" is ignored.*%26/);
});

test("a tab reloads for its own widget and the server, and keeps its text through other saves", async () => {
  const own = (label) => widgetSource(`<p>${label}</p><input>`);
  const other = createProject({
    "widgets/a.html": own("one"),
    "widgets/b.html": "b",
    "src/server.ts": serverSource(""),
  });
  const { origin, waitFor } = await startDev(other.root);
  const tabs = { a: page, b: await newPage(), c: await newPage() };
  for (const [name, tab] of Object.entries(tabs)) await tab.goto(`${origin}/widget-preview?widget=${name}`);
  await page.locator("input").fill("typed");

  for (const [file, html, shown] of [
    ["b", "edited", "edited"],
    ["b", '<img src="gone.png">', "Cannot inline"],
    ["c", "added", "added"],
  ]) {
    const checked = page.waitForEvent("requestfinished", (request) => request.url().includes("/fingerprint"));
    other.write(`widgets/${file}.html`, html);
    await Promise.all([checked, tabs[file].getByText(shown).waitFor()]);
    expect(await page.locator("input").inputValue()).toBe("typed");
  }
  await waitFor(/widget b error/);

  await Promise.all([page.waitForEvent("load"), other.write("src/server.ts", serverSource("", "", "console.log(2);"))]);
  other.write("widgets/a.html", own("two"));
  await page.getByText("two").waitFor();
});

test.each([
  ["throws", widgetSource("", "\nshwo();"), /widgets\/a\.html:9:\d+: Uncaught ReferenceError: shwo/],
  ["never connects", "<p hidden>Hello</p>", "never connected"],
  ["has no result", widgetSource(""), "Add payload="],
])("a blank widget that %s says why on its page", async (_, html, cause) => {
  project.write("widgets/a.html", html);
  const tab = await newPage();
  await setPageDeadlines(tab, { hostHandshake: 1000 });
  await tab.goto(`${dev.origin}/widget-preview`);
  await tab.getByRole("region", { name: "The widget has a problem" }).getByText(cause).waitFor();
  await tab.close();
});

test("a bad link says what to change", async () => {
  const refusal = async (query) => {
    const response = await fetch(`${dev.origin}/widget-preview?${new URLSearchParams(query)}`);
    return `${response.status} ${/<pre.*?>(.*)<\/pre>/s.exec(await response.text())?.[1]}`;
  };
  expect(await refusal({ payload: "x".repeat(200_001) })).toMatch(/^413 The payload is over 200,000 characters/);
  expect(await refusal({ theme: "blue" })).toBe("400 theme must be light or dark.");
  expect(await refusal({ widget: "A" })).toBe('404 There is no widget "A". Did you mean "a"?');
  project.write("widgets/b.html", "");
  await expect.poll(() => refusal({})).toMatch(/^400 There are several widgets.*a, b/);
});
