import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { buildAlone, serverSource, widgetSource } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { mcpApp, startBuilt } from "../../support/process.js";
import { createProject } from "../../support/project.js";

const server = (settings = "", reply = "Shown") =>
  serverSource(
    ["card", "other"]
      .map((name) => `{ name: "${name}", widget: "${name}", handler: () => text("${reply}" + old) }`)
      .join(),
    `widgets: { card: { ${settings} } }`,
    'import { claudeDomain } from "create-mcp-app/server"; import old from "./old.cjs";',
  );
const FILES = {
  "widgets/card.html": widgetSource("<p>First</p>", "", '<link rel="stylesheet" href="./_shared.css">'),
  "widgets/_shared.css": "p { color: teal }",
  "widgets/other/index.html": '<script type="module" src="./main.ts"></script>',
  "widgets/other/main.ts": 'import "create-mcp-app/widget"; document.title = "Other";',
  "src/old.cjs": "module.exports = 1;",
  "src/server.ts": server(),
};

async function deploy(project) {
  const client = await connect((await startBuilt(await buildAlone(project))).url);
  const [card, other] = (await client.listTools()).tools.map(({ _meta }) => _meta.ui.resourceUri);
  return { card, other, read: async (uri) => (await client.readResource({ uri })).contents[0] };
}

test("a widget's URI follows its content and metadata, and every earlier one still answers", async () => {
  const project = createProject(FILES);
  const first = await deploy(project);
  project.write("src/server.ts", server("", "Only the tool changed"));
  expect((await deploy(project)).card).toBe(first.card);
  project.write("widgets/card.html", widgetSource("<p>Second</p>"));
  const second = await deploy(project);
  const url = "https://example.com/mcp";
  project.write(
    "src/server.ts",
    server(`csp: { connectDomains: ["https://api.example.com"] }, domain: claudeDomain("${url}")`),
  );
  const third = await deploy(project);

  expect(new Set([first.card, second.card, third.card]).size).toBe(3);
  expect(third.other).toBe(first.other);
  for (const uri of [first.card, second.card, third.card, "ui://widgets/card.html"]) {
    expect(await third.read(uri)).toMatchObject({
      uri,
      text: expect.stringContaining("Second"),
      _meta: {
        ui: { domain: `${createHash("sha256").update(url).digest("hex").slice(0, 32)}.claudemcpcontent.com` },
        "openai/widgetCSP": { connect_domains: ["https://api.example.com"] },
      },
    });
  }
  await expect(third.read(first.card.replace("card", "unknown"))).rejects.toThrow(/not found/i);
});

test("the answer for another release's hash is never to be cached, whatever the app's hints", async () => {
  const project = createProject({
    "widgets/card.html": "<p>Card</p>",
    "widgets/own.html": "<p>Own</p>",
    "src/server.ts": serverSource(
      "",
      `serverOptions: { cacheHints: { "resources/read": { ttlMs: 60000, cacheScope: "public" } } },
       setup(server) {
         const uri = "ui://widgets/own.html";
         server.registerResource("own", uri, { mimeType: "text/html;profile=mcp-app" }, () => ({ contents: [{ uri, text: widgetHtml("own") }] }));
       }`,
    ),
  });
  const client = await connect((await startBuilt(await buildAlone(project))).url);
  const { resources } = await client.listResources();
  expect(resources).toHaveLength(2);
  for (const { uri, name } of resources) {
    const current = await client.readResource({ uri });
    expect(current).toMatchObject({ ttlMs: 60000, cacheScope: "public" });
    expect(await client.readResource({ uri: `ui://widgets/${name}.0123456789ab.html` })).toMatchObject({
      ttlMs: 0,
      cacheScope: "private",
      contents: [{ text: expect.stringContaining(current.contents[0].text) }],
    });
  }
});

test.each(["node", "fetch", "mcpb"])("the same sources give the same %s bytes, from any folder", async (target) => {
  const digests = [];
  for (const [folder, TZ] of [
    ["", "UTC"],
    ["deeper/down/", "Asia/Tokyo"],
  ]) {
    const files = Object.entries({ ...FILES, "package.json": '{ "name": "same", "type": "module" }' });
    const project = createProject(Object.fromEntries(files.map(([name, text]) => [folder + name, text])));
    const { code, output } = await mcpApp(["build", "--target", target], { cwd: project.path(folder), env: { TZ } });
    expect(code, output).toBe(0);
    const dist = project.path(`${folder}dist`);
    digests.push(
      readdirSync(dist).map((name) =>
        createHash("sha256")
          .update(readFileSync(`${dist}/${name}`))
          .digest("hex"),
      ),
    );
  }
  expect(digests[1]).toEqual(digests[0]);
});
