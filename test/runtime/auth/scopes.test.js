import { discoverOAuthProtectedResourceMetadata } from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { beforeAll, describe, expect, test } from "vitest";
import { buildAlone, callText, serverSource } from "../../support/apps.js";
import { CLIENT_KINDS, connect } from "../../support/clients.js";
import { startBuilt, startDev } from "../../support/process.js";
import { createProject } from "../../support/project.js";
import { rpc, send, toolCall } from "../limits/support.js";
import { bearer, RESOURCE } from "./issuer.js";

// A token is its scopes, joined by plus signs.
const project = createProject({
  "widgets/card.html": "<p>Card</p>",
  "widgets/own.html": "<p>Secret widget</p>",
  "src/server.ts": serverSource(
    `{ name: "open", handler: () => text("Open") },
     { name: "write", widget: "card", scopes: ["write"], handler: () => text("Secret write") }`,
    `auth: { type: "custom", issuer: "https://id.example.com", resource: "${RESOURCE}", requiredScopes: ["mcp"],
       signInScopes: ["profile"], verify: (token) => ({ subject: "ada", scopes: token.split("+") }) },
     widgets: { card: { scopes: ["cards"] } },
     setup(server) {
       const scopeChallenge = requireScopes("notes");
       const read = (uri) => ({ contents: [{ uri: uri.href, text: "Secret text" }] });
       const listing = (...uris) => () => ({ resources: uris.map((uri) => ({ uri, name: uri })) });
       const complete = { id: () => ["Secret id"] };
       server.registerResource("note", new ResourceTemplate("notes://all{/id}", { list: listing("notes://all/Secret"), complete }), { scopeChallenge }, read);
       server.registerResource("file", new ResourceTemplate("files://{id}", { list: listing("files://public", "files://Secret") }),
         { scopeChallenge: (context) => (context.request.params.uri === "files://public" ? undefined : scopeChallenge(context)) }, read);
       server.registerResource("own", "ui://widgets/own.html", { mimeType: "text/html;profile=mcp-app", scopeChallenge }, read);
       server.registerPrompt("brief", { argsSchema: z.object({ id: completable(z.string(), complete.id) }), scopeChallenge }, () => ({ messages: [] }));
       server.registerTool("notes", { scopeChallenge, _meta: { securitySchemes: [{ type: "oauth2", scopes: ["notes"] }] } }, () => text("Secret notes"));
     }`,
    'import { completable, requireScopes, ResourceTemplate } from "@modelcontextprotocol/server";',
  ),
});
const WAYS = {
  dev: () => startDev(project.root, ["--no-live"]),
  node: async () => startBuilt(await buildAlone(project)),
};
const COMPLETIONS = [
  { type: "ref/resource", uri: "notes://all{/id}" },
  { type: "ref/prompt", name: "brief" },
].map((ref) => ({ ref, argument: { name: "id", value: "" } }));

describe.each(Object.keys(WAYS))("%s", (way) => {
  let url;
  beforeAll(async () => {
    ({ url } = await WAYS[way]());
  });
  const clientWith = (token, kind) => connect(url, { kind, headers: bearer(token) });

  test.each(CLIENT_KINDS)("a scopeChallenge guards every way to its data from a %s client", async (kind) => {
    const [guest, reader] = [await clientWith("mcp", kind), await clientWith("mcp+notes", kind)];
    for (const completion of COMPLETIONS) {
      await expect(guest.complete(completion)).rejects.toThrow(/scope/i);
      expect((await reader.complete(completion)).completion.values).toEqual(["Secret id"]);
    }
    const names = async (client) => (await client.listResources()).resources.map(({ name }) => name);
    expect(await names(guest)).toEqual(["own", "files://public", "card"]);
    expect(await names(reader)).toEqual(["own", "notes://all/Secret", "files://public", "files://Secret", "card"]);
    for (const uri of ["ui://widgets/own.html", "ui://widgets/own.0123456789ab.html", "ui://widgets/%6fwn.html"]) {
      await expect(guest.readResource({ uri })).rejects.toThrow(/scope/i);
      expect((await reader.readResource({ uri })).contents[0].text).toMatch(/Secret text$/);
    }
  });

  test("a batch gets no further", async () => {
    const reply = await send(url, [rpc("completion/complete", COMPLETIONS[0])], bearer("mcp"));
    expect(reply.status).toBe(403);
  });

  test("sign-in asks for no tool's scopes", async () => {
    expect((await discoverOAuthProtectedResourceMetadata(url)).scopes_supported).toEqual(["mcp", "profile"]);
    expect((await send(url, rpc("ping"))).headers["www-authenticate"]).toContain('scope="mcp profile"');
  });

  test.each(["write", "notes"])(
    "a 1.x client that signs in again for %s keeps the scopes that it had",
    async (name) => {
      let asked;
      const authProvider = {
        redirectUrl: "http://localhost/callback",
        clientMetadata: {},
        clientInformation: () => ({ client_id: "test" }),
        tokens: () => ({ access_token: "mcp+calendar", token_type: "Bearer" }),
        validateResourceURL: async () => new URL(RESOURCE),
        saveCodeVerifier() {},
        redirectToAuthorization: (page) => (asked = page.searchParams.get("scope")),
      };
      // The public names in the metadata don't exist, so only the server under test is reached.
      const onlyLocal = (to, init) => (String(to) === url ? fetch(to, init) : new Response(null, { status: 404 }));
      const client = new Client({ name: "test", version: "1" });
      await client.connect(new StreamableHTTPClientTransport(new URL(url), { authProvider, fetch: onlyLocal }));
      await expect(callText(client, name)).rejects.toThrow(/Unauthorized/);
      expect(asked).toBe(`mcp calendar ${name}`);
      await client.close();
    },
  );

  test("tools name their scopes for ChatGPT", async () => {
    const { tools } = (await send(url, rpc("tools/list"), bearer("mcp"))).json().result;
    const expected = [["mcp"], ["mcp", "write", "cards"], ["notes"]].map((scopes) => [{ type: "oauth2", scopes }]);
    expect(tools.map((tool) => tool.securitySchemes)).toEqual(expected);
    expect(tools.map((tool) => tool._meta.securitySchemes)).toEqual(expected);
  });

  test.each(CLIENT_KINDS)("a %s call with ChatGPT's hints gets its challenge as a result", async (kind) => {
    const client = await clientWith("mcp", kind);
    for (const name of ["write", "notes"]) {
      const result = await client.callTool({ name, arguments: {}, _meta: { "openai/locale": "en" } });
      const challenge = new RegExp(`error="insufficient_scope", error_description=.* scope="mcp ${name}", resource_m`);
      expect(result).toMatchObject({
        isError: true,
        _meta: { "mcp/www_authenticate": [expect.stringMatching(challenge)] },
      });
      expect(JSON.stringify(result)).not.toContain("Secret");
      expect((await send(url, toolCall(name), bearer("mcp"))).status).toBe(403);
    }
  });
});
