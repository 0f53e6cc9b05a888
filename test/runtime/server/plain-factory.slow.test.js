import { describe, expect, test } from "vitest";
import { callText, readWidget, serverSource, widgetSource } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { createProject } from "../../support/project.js";
import { kindsFor, WAY_NAMES, waysOf } from "../ways.js";

const SDKS = { v2: "@modelcontextprotocol/server", "1.x": "@modelcontextprotocol/sdk/server/mcp.js" };

const source = (sdk) => `import { McpServer } from "${sdk}";
import { registerAppResource, registerAppTool } from "@modelcontextprotocol/ext-apps/server";
import { widgetHtml } from "create-mcp-app/server";
import { z } from "zod";
export default () => {
  const server = new McpServer({ name: "plain", version: "1.0.0" });
  registerAppTool(server, "show", { inputSchema: { n: z.number() }, _meta: { ui: { resourceUri: "ui://widgets/card.html" } } },
    ({ n }) => ({ content: [{ type: "text", text: "n=" + n }], structuredContent: { n } }));
  for (const uri of ["ui://mine/own.html", "ui://widgets/other.html"]) {
    registerAppResource(server, uri, uri, { _meta: { ui: { prefersBorder: true } } },
      () => ({ contents: [{ uri, text: widgetHtml("other").replace("Other", "Changed") }] }));
  }
  return server;
};`;

describe.each(Object.keys(SDKS))("a factory of SDK %s", (sdk) => {
  const project = createProject({
    "src/server.ts": source(SDKS[sdk]),
    "widgets/card.html": widgetSource("<p>Card</p>"),
    "widgets/other.html": widgetSource("<p>Other</p>"),
  });

  const ways = waysOf(project);

  test.each(WAY_NAMES)("%s", async (way) => {
    const target = await ways[way]();
    for (const kind of kindsFor(way)) {
      const client = await connect(target, { kind });
      if (kind === "modern") expect(client.getNegotiatedProtocolVersion()).toMatch(sdk === "v2" ? /^2026/ : /^2025/);
      expect(client.getServerCapabilities().extensions).toHaveProperty(["io.modelcontextprotocol/ui"]);
      const [tool] = (await client.listTools()).tools;
      expect((await client.readResource({ uri: tool._meta.ui.resourceUri })).contents[0].text).toContain("<p>Card</p>");
      expect((await client.callTool({ name: "show", arguments: { n: 2 } })).content).toMatchObject([
        { text: "n=2" },
        { text: '{"n":2}' },
      ]);

      const { resources } = await client.listResources();
      expect(resources).toHaveLength(3);
      for (const { uri } of resources.filter((resource) => !resource.uri.includes("card"))) {
        const [own] = (await client.readResource({ uri })).contents;
        expect(own).toMatchObject({
          uri,
          mimeType: "text/html;profile=mcp-app",
          _meta: { ui: { prefersBorder: true } },
        });
        expect(own.text).toContain("<p>Changed</p>");
      }
      await client.close();
    }
  });
});

test("widgets can be left out of the listing, and still be read", async () => {
  const project = createProject({
    "src/server.ts": serverSource('{ name: "show", widget: "card", handler: () => text("ok") }', "listWidgets: false"),
    "widgets/card.html": widgetSource("<p>Card</p>"),
  });
  const client = await connect(await waysOf(project)["build over HTTP"]());
  expect((await client.listResources()).resources).toEqual([]);
  expect((await readWidget(client, "card")).text).toContain("Card");
  expect(await callText(client, "show")).toBe("ok");
});

describe("a server that an installed package makes", () => {
  const project = createProject({
    "widgets/card.html": widgetSource("<p>Card</p>"),
    "src/server.ts": 'export { createServer as default } from "acme-server";',
    "node_modules/acme-server/package.json": '{ "name": "acme-server", "type": "module", "main": "index.js" }',
    "node_modules/acme-server/index.js": `import { McpServer } from "@modelcontextprotocol/server";
      class AcmeServer extends McpServer {
        #connections = 0;
        connect(transport) { this.#connections++; return super.connect(transport); }
      }
      export function createServer() {
        const server = new AcmeServer({ name: "acme", version: "1.0.0" }, { cacheHints: { "resources/read": { ttlMs: 5000 } } });
        const hello = () => ({ content: [{ type: "text", text: "Hello" }] });
        server.registerTool("hello", {}, hello);
        server.registerTool("guarded", { scopeChallenge: () => ({ scopes: ["admin"] }) }, hello);
        return server;
      }`,
  });

  const ways = waysOf(project);

  test.each(WAY_NAMES)("speaks both eras in %s", async (way) => {
    const target = await ways[way]();
    for (const kind of ["modern", "v1"]) {
      const client = await connect(target, { kind });
      expect(await callText(client, "hello")).toBe("Hello");
      const read = await client.readResource({ uri: "ui://widgets/card.html" });
      expect(read.contents[0].text).toContain("<p>Card</p>");
      if (kind === "modern") expect([client.getNegotiatedProtocolVersion(), read.ttlMs]).toEqual(["2026-07-28", 5000]);
      if (way.endsWith("HTTP")) await expect(callText(client, "guarded")).rejects.toThrow(/scope/i);
      await client.close();
    }
  });
});

test.each(Object.keys(SDKS))("a server of SDK %s that registers nothing lists only its widgets", async (sdk) => {
  const project = createProject({
    "widgets/card.html": widgetSource("<p>Card</p>"),
    "src/server.ts": `import { McpServer } from "${SDKS[sdk]}";
      export default () => new McpServer({ name: "empty", version: "1.0.0" });`,
  });
  const client = await connect(await waysOf(project)["dev over HTTP"]());
  expect((await client.listTools()).tools).toEqual([]);
  expect((await client.listResources()).resources).toMatchObject([{ name: "card" }]);
});
