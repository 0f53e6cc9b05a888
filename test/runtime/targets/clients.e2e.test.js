import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unpackExtension } from "@anthropic-ai/mcpb";
import { beforeAll, describe, expect, test } from "vitest";
import { buildAlone, callText, serverSource, widgetSource } from "../../support/apps.js";
import { CLIENT_KINDS, connect } from "../../support/clients.js";
import { mcpApp, startBuilt } from "../../support/process.js";
import { createProject, scratchFolder } from "../../support/project.js";
import { send } from "../limits/support.js";
import { buildFetch, startMounted, startWorkerd } from "./platforms.js";

const project = createProject({
  "widgets/card.html": widgetSource("<p>Café card</p>"),
  "src/server.ts": serverSource(
    `{ name: "double", widget: "card", inputSchema: z.object({ n: z.number() }), outputSchema: z.object({ n: z.number() }),
       handler: ({ n }) => ({ ...text("Doubled"), structuredContent: { n: n * 2 } }) },
     { name: "throws", handler: () => { throw new Error("No luck"); } },
     { name: "steps", async handler(_, { mcpReq }) {
         await mcpReq.notify({ method: "notifications/progress", params: { progressToken: mcpReq._meta.progressToken, progress: 1 } });
         await new Promise((resolve) => setTimeout(resolve, 50));
         return text("Stepped");
     } }`,
    `setup(server) { server.registerPrompt("hello", {}, () => ({ messages: [] })); }`,
    'console.log("A banner");',
  ),
});

const TARGETS = {
  node: async () => (await startBuilt(await buildAlone(project))).url,
  "fetch on workerd": async () => (await startWorkerd(await buildFetch(project))).url,
  "fetch in Express": () => mounted("express"),
  "fetch in Hono": () => mounted("hono"),
  async mcpb() {
    await mcpApp(["build", "--target", "mcpb"], { cwd: project.root });
    const folder = scratchFolder("Claude Extensions é ");
    await unpackExtension({ mcpbPath: project.path("dist/test-app.mcpb"), outputDir: folder, silent: true });
    const { command, args } = JSON.parse(readFileSync(join(folder, "manifest.json"))).server.mcp_config;
    return { command, args: args.map((arg) => arg.replace(/\$\{__dirname\}/, folder)), cwd: scratchFolder() };
  },
};

async function mounted(framework) {
  const { url, origin } = await startMounted(await buildFetch(project), framework);
  expect((await send(origin)).text).toBe("home");
  return url;
}

describe.each(Object.keys(TARGETS))("%s", (name) => {
  let target;
  beforeAll(async () => {
    target = await TARGETS[name]();
  });

  test.each(CLIENT_KINDS)("serves a %s client", async (kind) => {
    const client = await connect(target, { kind });
    if (kind === "modern") expect(client.getNegotiatedProtocolVersion()).toBe("2026-07-28");
    const { tools } = await client.listTools();
    const uri = tools[0]._meta.ui.resourceUri;
    expect(uri).toMatch(/^ui:\/\/widgets\/card\.[a-f\d]{12}\.html$/);
    expect((await client.readResource({ uri })).contents).toMatchObject([
      { uri, mimeType: "text/html;profile=mcp-app", text: expect.stringContaining("Café card") },
    ]);
    await expect(client.readResource({ uri: "ui://widgets/none.html" })).rejects.toThrow(/not found/i);
    expect((await client.listPrompts()).prompts).toMatchObject([{ name: "hello" }]);

    const results = await Promise.all([1, 2, 3].map((n) => client.callTool({ name: "double", arguments: { n } })));
    expect(results.map(({ structuredContent }) => structuredContent.n)).toEqual([2, 4, 6]);
    expect(await callText(client, "double", { n: "one" })).toMatch(/validation/i);
    expect(await callText(client, "throws")).toBe("No luck");

    const steps = [];
    const options = [...(kind === "v1" ? [undefined] : []), { onprogress: ({ progress }) => steps.push(progress) }];
    expect((await client.callTool({ name: "steps" }, ...options)).content[0].text).toBe("Stepped");
    // Over stdio, a client drops progress that it reads together with the result.
    if (typeof target === "string") expect(steps).toEqual([1]);
  });
});

test("the fetch target leaves the Node modules that an app uses to the platform, and says so", async () => {
  const user = createProject({
    "src/old.cjs": 'module.exports = require("path").basename("/a/b.txt");',
    "src/server.ts": serverSource(
      '{ name: "hash", handler: () => text(base + createHash("md5").update("").digest("hex").slice(0, 4)) }',
      "",
      'import { createHash } from "crypto"; import base from "./old.cjs";',
    ),
  });
  const { stdout } = await mcpApp(["build", "--target", "fetch"], { cwd: user.root });
  expect(stdout).toContain("It imports node:crypto, node:path: on Cloudflare, turn on nodejs_compat.");
  const { url } = await startWorkerd(user.path("dist"), {}, ["nodejs_compat"]);
  expect(await callText(await connect(url), "hash")).toBe("b.txtd41d");
});
