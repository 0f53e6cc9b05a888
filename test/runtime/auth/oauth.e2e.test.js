import { discoverOAuthProtectedResourceMetadata } from "@modelcontextprotocol/client";
import { SignJWT, UnsecuredJWT } from "jose";
import { beforeAll, describe, expect, test } from "vitest";
import { LIVE_TOOL, pollUri } from "../../../src/protocol/live-protocol.ts";
import { buildAlone, callText, serverSource, widgetSource } from "../../support/apps.js";
import { CLIENT_KINDS, connect } from "../../support/clients.js";
import { startBuilt, startDev } from "../../support/process.js";
import { createProject } from "../../support/project.js";
import { rpc, send, toolCall } from "../limits/support.js";
import { buildFetch, startWorkerd } from "../targets/platforms.js";
import { bearer, newKey, RESOURCE, startIssuer } from "./issuer.js";

const METADATA = 'resource_metadata="https://notes.example.com/.well-known/oauth-protected-resource/mcp"';
const RETRY_MS = 500;
const LEDGER = "ui://widgets/ledger.html";
const ADMIN = { scope: "mcp read write", realm: { roles: ["admin"] } };

const issuer = await startIssuer();
const project = createProject({
  "widgets/ledger.html": widgetSource("<p>Secret ledger</p>"),
  "widgets/own.html": "<p>Secret of our own</p>",
  "src/server.ts": serverSource(
    `{ name: "whoami", handler: (_, { identity }) => text(JSON.stringify(identity)) },
     { name: "audit", widget: "ledger", roles: ["admin", "auditor"], scopes: ["read", "write"], handler: () => text("Secret audit") }`,
    `auth: { type: "oauth", issuer: "${issuer.url}", resource: "${RESOURCE}", requiredScopes: ["mcp"], rolesClaim: "realm.roles" },
     widgets: { ledger: { roles: ["admin"], scopes: ["read"] }, own: { roles: ["admin"] } },
     setup(server) {
       const uri = "ui://widgets/own.html";
       server.registerResource("own", uri, { mimeType: "text/html;profile=mcp-app" }, () => ({ contents: [{ uri, text: widgetHtml("own") }] }));
     }`,
    // Set by the app, as a Worker has no NODE_OPTIONS.
    `globalThis.__mcpAppDeadlines = { issuerRetry: ${RETRY_MS} };`,
  ),
});
const WAYS = {
  dev: () => startDev(project.root),
  node: async () => startBuilt(await buildAlone(project)),
  workerd: async () => startWorkerd(await buildFetch(project)),
};

describe.each(Object.keys(WAYS))("%s", (way) => {
  let server;
  beforeAll(async () => {
    server = await WAYS[way]();
  });
  const sendAs = async (claims, body) => send(server.url, body, bearer(await issuer.sign(claims)));
  const statusOf = async (token) => (await send(server.url, rpc("ping"), bearer(token))).status;

  test("an issuer's outage gives 503, not 401, and passes", async () => {
    issuer.isDown = true;
    expect(await statusOf(await issuer.sign())).toBe(503);
    issuer.isDown = false;
    await expect.poll(async () => statusOf(await issuer.sign())).toBe(200);
  });

  test("during an outage, unknown keys don't each ask the issuer, and known ones still work", async () => {
    const unknown = await issuer.sign({}, await newKey("unknown"));
    issuer.isDown = true;
    await expect.poll(() => statusOf(unknown)).toBe(503);
    const [before, started] = [issuer.requests, Date.now()];
    for (let round = 0; round < 20; round++) expect(await statusOf(unknown)).toBe(503);
    expect(issuer.requests - before).toBeLessThanOrEqual(Math.ceil((Date.now() - started) / RETRY_MS));
    expect(await statusOf(await issuer.sign())).toBe(200);
    issuer.isDown = false;
    await expect.poll(() => statusOf(unknown)).toBe(401);
  });

  test("a caller without a token is led to the issuer", async () => {
    for (const reply of [await send(server.url, toolCall("whoami")), await send(server.url)]) {
      expect(reply.status).toBe(401);
      expect(reply.headers["www-authenticate"]).toBe(`Bearer scope="mcp", ${METADATA}`);
    }
    expect(await discoverOAuthProtectedResourceMetadata(server.url)).toMatchObject({
      resource: RESOURCE,
      authorization_servers: [issuer.url],
      scopes_supported: ["mcp"],
    });
  });

  test.each([
    ["expired", () => issuer.sign({ exp: 1 }), "expired"],
    ["everlasting", () => issuer.sign({ exp: undefined }), "exp claim"],
    ["future", () => issuer.sign({ nbf: 2 ** 40 }), "nbf claim"],
    ["wrong-audience", () => issuer.sign({ aud: "https://other.example.com/mcp" }), "aud claim"],
    ["wrong-issuer", () => issuer.sign({ iss: "https://other.example.com" }), "iss claim"],
    ["nameless", () => issuer.sign({ sub: undefined }), "sub claim"],
    ["unsigned", () => new UnsecuredJWT(issuer.claims()).encode(), "not signed"],
    ["foreign", async () => issuer.sign({}, await newKey(issuer.keys[0].kid)), "not signed"],
    [
      "HMAC",
      () => new SignJWT(issuer.claims()).setProtectedHeader({ alg: "HS256" }).sign(new Uint8Array(32)),
      "not signed",
    ],
    ["garbled", () => "not.a.jwt", "not a signed JWT"],
  ])("a token that is %s gets 401, and is not logged", async (_, make, reason) => {
    const token = await make();
    const { status, headers } = await send(server.url, toolCall("whoami"), bearer(token));
    expect(status).toBe(401);
    expect(headers["www-authenticate"]).toMatch(new RegExp(`^Bearer error="invalid_token", .*${reason}.*${METADATA}$`));
    expect(server.output).not.toContain(token);
  });

  test.each(CLIENT_KINDS)("a %s client's handlers get its identity, and its lists suit its roles", async (kind) => {
    const admin = await connect(server.url, {
      kind,
      headers: bearer(await issuer.sign({ ...ADMIN, email: "a@example.com" })),
    });
    const guest = await connect(server.url, { kind, headers: bearer(await issuer.sign({ sub: "bob" })) });
    expect(JSON.parse(await callText(admin, "whoami"))).toMatchObject({
      subject: "ada",
      roles: ["admin"],
      scopes: ["mcp", "read", "write"],
      claims: { email: "a@example.com" },
    });
    expect(JSON.parse(await callText(guest, "whoami"))).toMatchObject({ subject: "bob", roles: [] });
    expect(await callText(admin, "audit")).toBe("Secret audit");
    await expect(callText(guest, "audit")).rejects.toThrow(/role admin or auditor/);
    expect(JSON.stringify(await admin.listTools())).toContain("audit");
    expect(JSON.stringify(await guest.listTools())).not.toContain("audit");
    expect((await admin.listResources()).resources).toHaveLength(2);
    expect((await guest.listResources()).resources).toEqual([]);
  });

  test("any one role and all scopes must hold, and only scopes bring a challenge", async () => {
    const audit = toolCall("audit");
    expect((await sendAs({ ...ADMIN, realm: { roles: ["auditor"] } }, audit)).status).toBe(200);
    expect((await sendAs({ ...ADMIN, scope: undefined, scp: ["mcp", "read", "write"] }, audit)).status).toBe(200);
    const noRole = await sendAs({ ...ADMIN, realm: { roles: "not-admin" } }, audit);
    expect([noRole.status, noRole.headers["www-authenticate"]]).toEqual([403, undefined]);
    const oneScope = await sendAs({ ...ADMIN, scope: "mcp read" }, audit);
    expect(oneScope.status).toBe(403);
    expect(oneScope.headers["www-authenticate"]).toMatch(
      /error="insufficient_scope".* scope="mcp read write", resource_m/,
    );
    expect((await sendAs({ ...ADMIN, scope: "mcp" }, rpc("tools/list"))).text).toContain("audit");
    expect((await sendAs({ scope: "other" }, rpc("ping"))).status).toBe(403);
    expect((await sendAs({}, [rpc("ping"), { ...audit, id: 2 }])).status).toBe(403);
  });

  test("a widget is guarded under every form of its URI, and on the reload channel", async () => {
    const uris = [
      LEDGER,
      "ui://widgets/ledger.0123456789ab.html",
      "ui://widgets/%6cedger.html",
      "UI://widgets/./own.html",
    ];
    const reads = uris.map((uri) => rpc("resources/read", { uri }));
    const poll = pollUri(LEDGER, {});
    if (way === "dev") reads.push(rpc("resources/read", { uri: poll }), toolCall(LIVE_TOOL, { uri: poll }));
    for (const read of reads) {
      expect((await sendAs(ADMIN, read)).text).toContain("Secret");
      expect((await sendAs({ scope: ADMIN.scope }, read)).status).toBe(403);
      expect((await sendAs({ scope: ADMIN.scope }, [read])).text).not.toContain("Secret");
    }
    expect((await sendAs({ ...ADMIN, scope: "mcp" }, reads[0])).status).toBe(403);
  });

  test("keys rotate without a restart, also when tokens don't name theirs", async () => {
    const old = await issuer.sign();
    issuer.keys = [await newKey(`${way}-a`), await newKey(`${way}-b`)];
    await expect.poll(async () => statusOf(await issuer.sign())).toBe(200);
    expect(await statusOf(old)).toBe(401);
    expect(await statusOf(await issuer.sign({}, { ...issuer.keys[1], kid: undefined }))).toBe(200);
    expect(await statusOf(await issuer.sign({}, await newKey()))).toBe(401);
  });
});
