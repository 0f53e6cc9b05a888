import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer, request } from "node:http";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { serveFixture } from "../host/fixture.js";
import { send } from "../runtime/limits/support.js";
import { accessHeaders } from "../support/access.js";
import { serverSource, widgetSource } from "../support/apps.js";
import { newPage } from "../support/browser.js";
import { startDev } from "../support/process.js";
import { createProject, scratchFolder } from "../support/project.js";
import { startInspect } from "./support.js";

const project = createProject({
  "src/server.ts": serverSource(
    '{ name: "show", widget: "card", handler: () => text("Shown") }',
    'routes: (request) => new Response(request.headers.get("cookie"))',
  ),
  "widgets/card.html": widgetSource(
    "<p>Card</p>",
    "window.got = new Promise((resolve) => (app.ontoolresult = resolve));",
  ),
});
const ARGS = ["--header", "Authorization: Bearer sesame"];
const env = { MCP_APP_HOME: scratchFolder() };

let dev;
beforeAll(async () => {
  dev = await startDev(project.root, ARGS, env);
});

const tokenOf = async (started) => (await started.waitFor(/\/\?token=(\w+)/))[1];

/** As nginx does by default: it rewrites Host, and adds no header. */
async function proxyTo(origin) {
  const { host } = new URL(origin);
  const proxy = createServer((req, res) => {
    const forwarded = request(origin + req.url, { method: req.method, headers: { ...req.headers, host } }, (reply) =>
      reply.pipe(res.writeHead(reply.statusCode, reply.headers)),
    );
    req.pipe(forwarded.on("error", () => res.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}`;
}

test.each([
  ["dev", () => dev],
  ["inspect", async () => startInspect([(await serveFixture({ hello: {} })).url], { env })],
])("a client of a local proxy gets nothing of %s without the token", async (_, open) => {
  const started = await open();
  const [outside, token] = [await proxyTo(started.origin), await tokenOf(started)];
  const disguise = { origin: started.origin, "sec-fetch-site": "same-origin" };
  for (const path of ["/", "/?token=guess", "/widget-preview", "/__workbench/link", "/widget-preview/api/link"]) {
    const reply = await send(outside + path, undefined, disguise);
    const location = new URL(reply.headers.location);
    expect([reply.status, reply.text, reply.headers["set-cookie"]]).toEqual([302, "", undefined]);
    expect(location.href).not.toContain(token);
    // Only the loopback port gives the token, and the proxy doesn't lead there.
    for (const again of [location.pathname + location.search, `/?token=&resume=${location.search.slice(1)}`])
      expect(JSON.stringify((await send(outside + again)).headers)).not.toMatch(new RegExp(`${token}|set-cookie`));
    expect((await send(outside + path, undefined, { "x-forwarded-for": "192.0.2.1" })).status).toBe(403);
  }
  const scenario = { name: "planted", tool: "show", arguments: {} };
  for (const path of ["scenarios", "model", "project", "account/test-user", "link/frames"])
    expect((await send(`${outside}/__workbench/${path}`, scenario, disguise)).status).toBe(403);
  expect(existsSync(project.path("scenarios"))).toBe(false);

  const page = await newPage({ extraHTTPHeaders: { "x-forwarded-for": "192.0.2.1" } });
  expect(await (await page.goto(outside)).text()).toContain("only for the person who started mcp-app");
  await page.goto(`${outside}/?token=${token}`);
  await page.getByRole("list", { name: "Tools" }).waitFor();
  expect(page.url()).not.toContain(token);
  await page.close();
});

test.each([
  ["typed JSON", '{"colour":"#fff","and":"a&token=b"}', (payload) => payload],
  ["a long link", "語".repeat(100_000), encodeURIComponent],
])("a new browser on this machine needs no token, and %s arrives whole", async (_, payload, encode) => {
  const page = await newPage();
  const origin = dev.origin.replace("127.0.0.1", "localhost");
  await page.goto(`${origin}/widget-preview?payload=${encode(payload)}`, { waitUntil: "commit" });
  const received = () => page.evaluate(async () => (await window.got)?.content[0].text).catch(() => {});
  await expect.poll(async () => (await received()) === payload).toBe(true);
  await page.close();
});

test("the app never sees the cookie, which outlasts a restart but admits to no other project", async () => {
  const headers = await accessHeaders(dev.origin);
  expect((await send(`${dev.origin}/cookies`, undefined, { cookie: `${headers.cookie}; own=1` })).text).toBe("own=1");
  await dev.stop();
  const other = createProject({ "src/server.ts": serverSource("") });
  const started = await Promise.all([startDev(project.root, ARGS, env), startDev(other.root, [], env)]);
  const replies = await Promise.all(started.map(({ origin }) => send(origin, undefined, headers)));
  expect(replies.map(({ status }) => status)).toEqual([200, 302]);
});
