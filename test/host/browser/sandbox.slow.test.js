import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, expect, test } from "vitest";
import { text, widget } from "../fixture.js";
import { hostFor, received, rules } from "../support.js";

const api = createServer((_req, res) => res.writeHead(200, { "access-control-allow-origin": "*" }).end("from the api"));
await once(api.listen(0, "127.0.0.1"), "listening");
afterAll(() => void api.close().closeAllConnections());
const origin = `http://127.0.0.1:${api.address().port}`;
const csp = { connectDomains: [origin] };

const html = widget();
const tools = {
  undeclared: { html },
  declared: { html, ui: { csp, permissions: { clipboardWrite: {} } } },
  listed: { html, listedUi: { csp } },
  overruled: { html, listedUi: { csp }, ui: { prefersBorder: true } },
  smuggled: { html, ui: { csp: { connectDomains: [`https://example.com; connect-src ${origin}`, "*"] } } },
  data: { html, run: () => text("Two rows", { structuredContent: { rows: 2 }, _meta: { note: 1 } }) },
  huge: { html, run: () => text("x".repeat(160_000)) },
  edited: { html: widget({ body: "<b>First</b>" }) },
};
const open = hostFor(tools);
const fetchIn = (view) =>
  view.frame.evaluate(
    (url) =>
      fetch(url).then(
        (reply) => reply.text(),
        () => "blocked",
      ),
    origin,
  );

test("an undeclared origin is blocked, and the problem gives a fix that works in a host", async () => {
  const view = await open("undeclared");
  expect(await fetchIn(view)).toBe("blocked");
  await expect.poll(() => view.problems).toMatchObject([{ rule: "csp-violation" }]);
  expect(view.problems[0].fix).toMatch(/^Fetch it through a tool.* public https origin.* connectDomains/);
});

test.each([
  ["declared", "from the api"],
  ["listed", "from the api"],
  ["overruled", "blocked"],
  ["smuggled", "blocked"],
])("the csp of %s gives: %s", async (tool, expected) => {
  expect(await fetchIn(await open(tool))).toBe(expected);
});

test("an entry that a profile drops is explained as such", async () => {
  const view = await open("declared", { host: "claude" });
  expect(await fetchIn(view)).toBe("blocked");
  await expect.poll(() => view.problems[0]?.cause).toContain("Claude is reported not to honour");
});

test("eval is blocked and reported, but zod's test for it is not", async () => {
  const view = await open("undeclared");
  expect(view.problems).toEqual([]);
  await view.frame
    .addScriptTag({ content: "setTimeout(() => { try { new Function('return 1') } catch {} })" })
    .catch(() => {});
  await expect.poll(() => view.problems[0]?.fix).toContain("No csp entry allows eval");
});

test("the widget runs on another origin, in standards mode, with only the permissions it declared", async () => {
  const inspect = (view) =>
    view.frame.evaluate(() => {
      const allowed = ["clipboard-write", "camera"].filter((name) => document.featurePolicy.allowsFeature(name));
      try {
        return { allowed, mode: document.compatMode, top: top.document.title };
      } catch (error) {
        return { allowed, mode: document.compatMode, top: error.name };
      }
    });
  expect(await inspect(await open("undeclared"))).toEqual({ allowed: [], mode: "CSS1Compat", top: "SecurityError" });
  expect((await inspect(await open("declared"))).allowed).toEqual(["clipboard-write"]);
});

test("a message that bypasses the proxy is ignored", async () => {
  const view = await open("undeclared");
  await view.frame.evaluate(async () => {
    const params = { url: "https://example.com/direct" };
    top.postMessage({ jsonrpc: "2.0", id: 900, method: "ui/open-link", params }, "*");
    await app.openLink({ url: "https://example.com/bridge" });
  });
  await view.settled();
  expect(view.links).toEqual(["https://example.com/bridge"]);
});

test.each([
  ["strip-structured", [text("Two rows")]],
  ["empty-result", [{ content: [], structuredContent: {} }]],
  ["drop-result", []],
])("the fault %s changes what the widget gets", async (fault, expected) => {
  const view = await open("data", { faults: [fault] });
  const results = (await received(view.frame)).filter(({ type }) => type === "toolresult");
  expect(results.map(({ params }) => params)).toEqual(expected);
  expect(view.result.structuredContent).toEqual({ rows: 2 });
});

test("a fault delivers twice, and Claude's profile caps the result", async () => {
  const twice = await received((await open("data", { faults: ["duplicate-result"] })).frame);
  expect(twice.map(({ type }) => type)).toEqual(["toolinput", "toolresult", "toolinput", "toolresult"]);
  const view = await open("huge", { host: "claude" });
  expect(await view.frame.textContent("#out")).toContain("too large");
  expect(rules(view)).toEqual(["result-size"]);
});

test("refused calls fail and dropped context is lost, neither being the widget's fault", async () => {
  const view = await open("data", { faults: ["refuse-calls", "drop-context"] });
  await expect(view.frame.evaluate(() => app.callServerTool({ name: "data" }))).rejects.toThrow("denied");
  await view.frame.evaluate(() => app.updateModelContext({ content: [] }));
  await view.settled();
  expect(view).toMatchObject({
    contextUpdates: [],
    problems: [],
    calls: [{ error: expect.stringContaining("denied") }],
  });
});

test("a delayed call is held back, then answered", async () => {
  const view = await open("data", { faults: ["slow-calls"] });
  const start = performance.now();
  expect(await view.frame.evaluate(() => app.callServerTool({ name: "data" }))).toHaveProperty("content");
  expect(performance.now() - start).toBeGreaterThan(1900);
  expect(view.problems).toEqual([]);
});

test("a caching host keeps the first HTML", async () => {
  const view = await open("edited", { faults: ["cache-forever"] });
  tools.edited.html = widget({ body: "<b>Second</b>" });
  await view.remount();
  expect(await view.frame.textContent("b")).toBe("First");
  await view.setContext({ faults: [] });
  expect(await view.frame.textContent("b")).toBe("Second");
});
