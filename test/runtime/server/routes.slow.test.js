import { createHash, createHmac } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import express from "express";
import { beforeAll, describe, expect, test } from "vitest";
import { assertServable } from "../../../src/runtime/define/definition-rules.ts";
import { buildAlone, callText, serverSource } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { mcpApp, startBuilt, startDev } from "../../support/process.js";
import { createProject } from "../../support/project.js";
import { bearer } from "../auth/issuer.js";
import { logOf, send } from "../limits/support.js";
import { buildFetch, startWorkerd } from "../targets/platforms.js";

const AUTH = `auth: { type: "custom", verify: (token) => token === "bad" ? undefined : { subject: token, roles: [token] } }`;
const SIGNED = `let signature = "none";
async function sign(request) {
  const key = await crypto.subtle.importKey("raw", new TextEncoder().encode("secret"), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const bytes = new Uint8Array(await crypto.subtle.sign("HMAC", key, await request.arrayBuffer()));
  return (signature = [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join(""));
}`;

const HONO = `import { Hono } from "hono";
${SIGNED}
const routes = new Hono()
  .post("/hook", async (c) => c.text(await sign(c.req.raw)))
  .get("/me", async (c) => c.text((await c.env.identity()).subject))
  .all("/export.csv", (c) => c.text("Secret rows " + (signature = "exported")))
  .get("/open/me", async (c) => c.text((await c.env.identity()).subject))
  .get("/open/*", (c) => c.text("Open"))
  .get("/café", (c) => c.text("Open"))
  .get("/admin", async (c) => c.text((await c.env.identity({ roles: ["admin"] })).subject))
  .get("/slip", async (c) => c.text((await c.env.identity({ role: "admin" })).subject))
  .get("/never", () => new Promise((resolve) => setTimeout(resolve, 60_000)))
  .get("/callback", (c) => {
    c.header("set-cookie", "a=1", { append: true });
    c.header("set-cookie", "b=2", { append: true });
    return c.redirect("/done?code=" + c.req.query("code"));
  })
  .post("/upload", async (c) => {
    const { file } = await c.req.parseBody();
    return c.json([file.name, file.size]);
  });`;

const app = createProject({
  "src/server.ts": serverSource(
    '{ name: "last", handler: () => text(signature) }',
    `routes, ${AUTH}, publicRoutes: ["/hook", "/never", "/callback", "/upload", "/open/*", "/café"], limits: { routeBytes: 100_000, bodyBytes: 2000, callSeconds: 2 }`,
    HONO,
  ),
});

const PLACES = {
  dev: () => startDev(app.root),
  node: async () => startBuilt(await buildAlone(app)),
  workerd: async () => startWorkerd(await buildFetch(app)),
};

describe.each(Object.keys(PLACES))("a Hono app's routes in %s", (place) => {
  let server, unanswered;
  const at = (path, init) => fetch(server.origin + path, { redirect: "manual", ...init });
  beforeAll(async () => {
    server = await PLACES[place]();
    // Its time runs out while the other cases run.
    unanswered = at("/never");
  });

  test("get the raw body without a token, and share state with the tools", async () => {
    const body = Buffer.concat([Buffer.from('\ufeff{ "a":  1 }\r\n'), Buffer.from([0xff, 0])]);
    const expected = createHmac("sha256", "secret").update(body).digest("hex");
    const reply = await at("/hook", { method: "POST", body, headers: { "content-type": "application/json" } });
    expect(await reply.text()).toBe(expected);
    expect(await callText(await connect(server.url, { headers: bearer("ada") }), "last")).toBe(expected);
  });

  test("redirect with their cookies, and take a file larger than MCP's limit", async () => {
    const { status, headers } = await at("/callback?code=abc");
    expect([status, headers.get("location"), headers.getSetCookie()]).toEqual([302, "/done?code=abc", ["a=1", "b=2"]]);
    const body = new FormData();
    body.set("file", new Blob([new Uint8Array(50_000)]), "reçu.pdf");
    expect(await (await at("/upload", { method: "POST", body })).json()).toEqual(["reçu.pdf", 50_000]);
  });

  test("need a token unless they are in publicRoutes, and the refusal says so", async () => {
    for (const path of ["/export.csv", "/hook/more", "/open", "/open/..%2Fexport.csv", "/unknown"])
      expect((await at(path)).status, path).toBe(401);
    for (const init of [{ method: "OPTIONS" }, { method: "POST", headers: bearer("bad") }])
      expect(await (await at("/export.csv", init)).text()).toContain("add its path to publicRoutes");
    await server.waitFor(/add its path to publicRoutes/);
    expect(await (await at("/export.csv", { headers: bearer("ada") })).text()).toContain("Secret rows");
    for (const path of ["/open/a/b?to=/../", "/café"]) expect(await (await at(path)).text()).toBe("Open");
    expect((await at("/open/me")).status).toBe(401);
    expect(await (await at("/open/me", { headers: bearer("ada") })).text()).toBe("ada");
  });

  test("let a browser's preflight pass without running", async () => {
    const signature = await (await at("/hook", { method: "POST", body: "" })).text();
    const asked = { "access-control-request-method": "PUT", "access-control-request-headers": "authorization" };
    const reply = await send(
      `${server.origin}/export.csv`,
      undefined,
      { origin: "https://a.example", ...asked },
      "OPTIONS",
    );
    expect(reply).toMatchObject({ status: 204, headers: { "access-control-allow-headers": "authorization" } });
    expect(await callText(await connect(server.url, { headers: bearer("ada") }), "last")).toBe(signature);
  });

  test("know the caller, by the app's auth", async () => {
    const anonymous = await at("/me");
    expect([anonymous.status, anonymous.headers.get("www-authenticate")]).toEqual([401, 'Bearer realm="mcp"']);
    expect((await at("/me", { headers: bearer("bad") })).status).toBe(401);
    expect(await (await at("/me", { headers: bearer("ada") })).text()).toBe("ada");
    expect((await at("/admin", { headers: bearer("ada") })).status).toBe(403);
    expect(await (await at("/admin", { headers: bearer("admin") })).text()).toBe("admin");
    expect((await at("/slip", { headers: bearer("ada") })).status).toBe(500);
    await server.waitFor(/Did you mean .*roles/);
  });

  test("are held to the limits on size and time", async () => {
    const large = "x".repeat(100_001);
    expect((await send(`${server.origin}/hook`, large)).status).toBe(413);
    expect((await send(`${server.origin}/hook`, large, { "transfer-encoding": "chunked" })).status).toBe(413);
    expect((await send(`${server.origin}/hook`, "small", { "transfer-encoding": "chunked" })).status).toBe(200);
    const late = await unanswered;
    expect([late.status, await late.text()]).toEqual([504, expect.stringContaining("It may still complete")]);
  });

  test("are behind the Host guard, take any Origin, and open no way round MCP's guard", async () => {
    const origin = "https://other.example.com";
    expect((await send(`${server.origin}/hook`, "{}", { host: "other.example.com" })).status).toBe(403);
    const reply = await send(`${server.origin}/hook`, "{}", { origin });
    expect([reply.status, reply.headers["access-control-allow-origin"]]).toEqual([200, undefined]);
    for (const path of ["/mcp", "/x/mcp"])
      expect((await send(server.origin + path, "{}", { origin, ...bearer("ada") })).status).toBe(403);
  });
});

describe("a function's routes", () => {
  const source = (label, rest = "") =>
    serverSource(
      "",
      `${rest} async routes(request, ctx) {
        const { pathname } = new URL(request.url);
        if (pathname === "/version" || pathname === "/") return new Response("${label}");
        if (pathname === "/fails") throw new Error("the secret cause");
        if (pathname === "/object") return { ok: true };
        if (pathname === "/me") return Response.json(await ctx.identity());
        if (pathname === "/exit") process.exit(3);
        if (pathname === "/events") return new Response(new ReadableStream(), { headers: { "content-type": "text/event-stream" } });
        if (pathname !== "/digest") return undefined;
        console.log("receiving");
        return new Response("${label} " + createHash("sha256").update(Buffer.from(await request.arrayBuffer())).digest("hex"));
      }`,
      'import { createHash } from "node:crypto";',
    );

  test("reload in dev, where an upload that has begun ends in the old version", async () => {
    const project = createProject({ "src/server.ts": source("one") });
    const dev = await startDev(project.root);
    const get = (path) => send(dev.origin + path);
    expect((await get("/version")).text).toBe("one");
    expect(await (await fetch(dev.origin)).text()).toContain("Workbench");
    expect((await send(`${dev.origin}/`, "")).text).toBe("one");
    expect((await get("/other")).status).toBe(404);

    await fetch(`${dev.origin}/events`);
    const upload = request(`${dev.origin}/digest`, { method: "POST" });
    upload.write("first half, ");
    await dev.waitFor(/receiving/);
    project.write("src/server.ts", source("two"));
    await dev.waitFor(/The save waits for POST \/digest to end/);
    const [reply] = await once(upload.end("second half"), "response");
    const digest = createHash("sha256").update("first half, second half").digest("hex");
    expect((await reply.toArray()).join("")).toBe(`one ${digest}`);
    await expect.poll(async () => (await get("/version")).text).toBe("two");

    const failed = await get("/fails");
    expect([failed.status, failed.text]).toEqual([500, "Internal server error"]);
    await dev.waitFor(/route GET \/fails error .*the secret cause\n.*src\/server.ts:\d+[\s\S]*GET \/fails 500/);
    expect([(await get("/object")).status, (await get("/me")).status]).toEqual([500, 500]);
    await dev.waitFor(/A route returned no Response[\s\S]*defineApp has no auth/);
    expect((await get("/exit")).status).toBe(502);
    expect((await get("/version")).text).toBe("two");
  });

  test.each([
    ["dev", (project) => startDev(project.root)],
    ["a build", async (project) => startBuilt(await buildAlone(project))],
  ])("take another site's post only under publicRoutes, in %s without auth", async (_place, start) => {
    const server = await start(createProject({ "src/server.ts": source("one", 'publicRoutes: ["/version"],') }));
    const post = (path, headers) => send(server.origin + path, "", headers);
    for (const origin of ["https://other.example.com", "http://localhost:1", "null"]) {
      expect(await post("/digest", { origin })).toMatchObject({
        status: 403,
        text: expect.stringContaining("publicRoutes"),
      });
      expect((await post("/version", { origin })).text).toBe("one");
    }
    expect(server.output).not.toContain("receiving");
    for (const headers of [{}, { origin: server.origin }, { origin: "null", "sec-fetch-site": "same-origin" }])
      expect((await post("/digest", headers)).status).toBe(200);
  });

  test("count against the rate limit, and are logged without their query", async () => {
    const project = createProject({
      "src/server.ts": source("one", "limits: { rate: { requests: 2, seconds: 600 } },"),
    });
    const server = await startBuilt(await buildAlone(project));
    const statuses = [];
    for (const path of ["/?code=hidden", "/other", "/"]) statuses.push((await send(server.origin + path)).status);
    expect(statuses).toEqual([200, 404, 429]);
    await server.waitFor(/"route".*"status":429/);
    expect(logOf(server)[0]).toMatchObject({ level: "info", type: "route", method: "GET", path: "/", status: 200 });
    expect(server.output).not.toContain("hidden");
  });

  test.each([
    [{ routes: express() }, /routes in defineApp must be .*Hono app. Express won't do/],
    [{ tunnelRoutes: ["webhooks"] }, /tunnelRoutes in defineApp must be a list of paths/],
    [{ publicRoutes: "/webhooks/*" }, /publicRoutes in defineApp must be a list of paths/],
  ])("a wrong setting is refused by name (%#)", (setting, message) => {
    expect(() => assertServable({ name: "app", version: "1", ...setting })).toThrow(message);
  });

  test("the build names publicRoutes to an app with auth that has none", async () => {
    const project = createProject({ "src/server.ts": source("one", `${AUTH},`) });
    const { code, output } = await mcpApp(["build"], { cwd: project.root });
    expect([code, output]).toEqual([0, expect.stringMatching(/every route needs a token.*publicRoutes/)]);
  });
});
