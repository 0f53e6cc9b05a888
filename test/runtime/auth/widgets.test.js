import { beforeAll, describe, expect, test } from "vitest";
import { LIVE_TOOL, pollUri } from "../../../src/protocol/live-protocol.ts";
import { buildAlone, readWidget, serverSource } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { startBuilt, startDev } from "../../support/process.js";
import { createProject } from "../../support/project.js";
import { rpc, send, toolCall } from "../limits/support.js";
import { bearer } from "./issuer.js";

const FILES = ["payroll", "shared", "scoped", "own-rules", "added", "challenged"];

// A token is its roles and its scopes, joined by plus signs.
const source = (sharedRoles = "") =>
  serverSource(
    `{ name: "payroll", widget: "payroll", roles: ["admin"], handler },
     { name: "edit", widget: "shared", roles: ["admin"], handler },
     { name: "view", widget: "shared", ${sharedRoles} handler },
     { name: "scoped", widget: "scoped", scopes: ["write"], handler },
     { name: "audit", widget: "own-rules", roles: ["admin"], handler },
     { name: "registered", widget: "ui://mine/registered.html", roles: ["admin"], handler }`,
    `auth: { type: "custom", verify: (token) => ({ subject: token, roles: token.split("+"), scopes: token.split("+") }), stdio: { roles: ["staff"] } },
     widgets: { payroll: { html: (document) => document + "Salaries" }, "own-rules": { roles: ["staff"] } },
     setup(server, { identity }) {
       const shows = (name) => ({ ui: { resourceUri: "ui://widgets/" + name + ".html" } });
       if (identity?.roles.includes("admin")) server.registerTool("added", { _meta: shows("added") }, handler);
       server.registerTool("challenged", { _meta: shows("challenged"), scopeChallenge: requireScopes("write") }, handler);
       server.registerResource("registered", "ui://mine/registered.html", { mimeType: "text/html;profile=mcp-app" },
         (uri) => ({ contents: [{ uri: uri.href, text: "Secret registered" }] }));
     }`,
    'import { requireScopes } from "@modelcontextprotocol/server"; const handler = () => text("ok");',
  );
const project = createProject({
  ...Object.fromEntries(FILES.map((name) => [`widgets/${name}.html`, `<p>Secret ${name}</p>`])),
  "src/server.ts": source(),
});
const uriOf = (name) => (name === "registered" ? "ui://mine/registered.html" : `ui://widgets/${name}.html`);
const read = (uri) => rpc("resources/read", { uri });
const polls = (name) => [read(pollUri(uriOf(name), {})), toolCall(LIVE_TOOL, { uri: pollUri(uriOf(name), {}) })];

let file;
const servers = {};
beforeAll(async () => {
  file = await buildAlone(project);
  [servers.node, servers.dev] = await Promise.all([startBuilt(file), startDev(project.root)]);
});

describe.each(["node", "dev"])("in %s, a widget without rules of its own", (way) => {
  const sendAs = (token, body) => send(servers[way].url, body, bearer(token));

  test.each([
    ["guest", ["shared"]],
    ["staff", ["own-rules", "shared"]],
    ["write", ["challenged", "scoped", "shared"]],
    ["admin", ["added", "payroll", "registered", "shared"]],
  ])("is listed and read by %s only if they may call one of its tools", async (token, allowed) => {
    for (const kind of ["modern", "v1"]) {
      const client = await connect(servers[way].url, { kind, headers: bearer(token) });
      expect((await client.listResources()).resources.map(({ name }) => name).sort()).toEqual(allowed);
      for (const name of [...FILES, "registered"]) {
        const reading = client.readResource({ uri: uriOf(name) });
        if (allowed.includes(name)) expect((await reading).contents[0].text).toContain(`Secret ${name}`);
        else await expect(reading, name).rejects.toThrow(/Forbidden|scope/i);
      }
    }
  });

  test("is guarded under old hashes, in batches and in live polls", async () => {
    const reads = ["ui://widgets/payroll.0123456789ab.html", "ui://widgets/%70ayroll.html"].map(read);
    for (const body of [...reads, ...(way === "dev" ? polls("payroll") : [])]) {
      expect((await sendAs("admin", body)).text).toContain("Salaries");
      expect((await sendAs("guest", body)).status).toBe(403);
      expect((await sendAs("guest", [body, { ...body, id: 2 }])).text).not.toContain("Salaries");
    }
    expect((await sendAs("guest", read("ui://widgets/payroll.0123456789ab.exact.html"))).status).toBe(403);
  });

  test("says what its caller lacks", async () => {
    expect((await sendAs("guest", read(uriOf("scoped")))).headers["www-authenticate"]).toContain('scope="guest write"');
    expect((await sendAs("guest", read(uriOf("payroll")))).text).toContain("needs the role admin");
    expect((await sendAs("guest", read(uriOf("added")))).text).toContain("give it roles or scopes in defineApp");
  });
});

test("the same holds over stdio", async () => {
  const client = await connect({ command: process.execPath, args: [file, "--stdio"] });
  expect((await readWidget(client, "shared")).text).toContain("Secret shared");
  await expect(readWidget(client, "payroll")).rejects.toThrow(/role admin/);
});

test("an open widget's polls stop once a save takes its tool away", async () => {
  const poll = () => send(servers.dev.url, polls("shared")[0], bearer("guest"));
  expect((await poll()).text).toContain("Secret shared");
  project.write("src/server.ts", source('roles: ["admin"],'));
  await expect.poll(async () => (await poll()).status).toBe(403);
});
