import { existsSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { callText, devStdio, readWidget } from "../../support/apps.js";
import { connect, WITH_APPS } from "../../support/clients.js";
import { CSP, devBefore, foreignProject } from "./servers.js";

const EVERYDAY = [
  ["Express with SDK 1.x", "v1", "HTTP"],
  ["SDK v2 on stdio", "modern", "HTTP"],
  ["SDK v2 over HTTP", "modern", "stdio"],
];
const SLOW = [
  ["Python on stdio", "modern", "HTTP"],
  ["Python on stdio", "v1", "stdio"],
  ["Python over HTTP", "modern", "HTTP"],
  ["Python over HTTP", "legacy", "stdio"],
  ["Express with SDK 1.x", "modern", "stdio"],
  ["SDK v2 on stdio", "legacy", "HTTP"],
  ["SDK v2 on stdio", "modern", "stdio"],
  ["SDK v2 over HTTP", "modern", "HTTP"],
];
const TITLE = "all of %s reaches a %s client over %s, before and after a restart";

test.each(EVERYDAY)(TITLE, passesThrough);
test.each(SLOW)(TITLE, { tags: ["slow"] }, passesThrough);

async function passesThrough(server, kind, front) {
  const { project, args, save, added } = await foreignProject(server, { "widgets/card.html": "<p>From the file</p>" });
  const target = front === "stdio" ? devStdio(project, args) : (await devBefore(project, args)).url;
  const client = await connect(target, { kind, capabilities: { ...WITH_APPS, elicitation: { form: {} } } });
  onTestFinished(() => client.close());
  const accept = () => ({ action: "accept", content: { name: "Zoë" } });
  const heard = [];
  client.fallbackRequestHandler = accept;
  if (kind !== "v1") client.setRequestHandler("elicitation/create", accept);
  client.fallbackNotificationHandler = async ({ method }) => heard.push(method);
  const isModern = kind === "modern" && server.includes("v2");
  if (kind === "modern") expect(client.getNegotiatedProtocolVersion() === "2026-07-28").toBe(isModern);
  if (isModern) await client.listen({ toolsListChanged: true });
  expect(client.getServerVersion().name).toBe("notes");

  async function everythingWorks(label) {
    expect(await callText(client, "show")).toBe(label);
    expect((await client.getPrompt({ name: "brief" })).messages[0].content.text).toBe("Be brief.");
    expect((await client.readResource({ uri: "notes://first" })).contents[0].text).toBe("A note");
    expect(await readWidget(client, "card")).toMatchObject({
      text: expect.stringContaining("From the file"),
      mimeType: "text/html;profile=mcp-app",
      _meta: { ui: { csp: CSP } },
    });
    expect(await callText(client, "ask")).toBe("Zoë");

    const cancel = new AbortController();
    const options = {
      signal: cancel.signal,
      onprogress: ({ progress, total }) => cancel.abort(`${progress} of ${total}`),
    };
    const slow =
      kind === "v1"
        ? client.callTool({ name: "slow" }, undefined, options)
        : client.callTool({ name: "slow" }, options);
    await expect(slow).rejects.toThrow(/1 of 2/);
    await expect.poll(() => existsSync(project.path("cancelled.txt"))).toBe(true);
    project.remove("cancelled.txt");
  }

  await everythingWorks("first");
  expect(heard).not.toContain("notifications/tools/list_changed");
  save("second", added);
  await expect.poll(() => heard).toContain("notifications/tools/list_changed");
  expect((await client.listTools()).tools.map(({ name }) => name).sort()).toEqual([
    "added",
    "ask",
    "mcp_app_live",
    "show",
    "slow",
  ]);
  await everythingWorks("second");
}

test("clients that share a server on stdio each get their own answers and progress", async () => {
  const echo = `server.registerTool("echo", { inputSchema: z.object({ word: z.string() }) }, async ({ word }, { mcpReq }) => {
    await mcpReq.notify({ ...progress(mcpReq._meta), params: { ...progress(mcpReq._meta).params, message: word } });
    return text(word);
  });`;
  const { project, args, save } = await foreignProject("SDK v2 on stdio");
  save("first", `console.log("Not JSON"); ${echo}`);
  const dev = await devBefore(project, args);
  const kinds = ["legacy", "legacy", "modern", "modern"];
  const clients = await Promise.all(kinds.map((kind) => connect(dev.url, { kind })));
  const heard = await Promise.all(
    clients.map(async (client, index) => {
      const words = [];
      const onprogress = ({ message }) => words.push(message);
      const { content } = await client.callTool({ name: "echo", arguments: { word: `w${index}` } }, { onprogress });
      return [...words, content[0].text];
    }),
  );
  expect(heard).toEqual(kinds.map((_, index) => [`w${index}`, `w${index}`]));
  await dev.waitFor(/Not JSON[\s\S]*call echo ok in \d+ ms/);
});

test("an argument that the server wants in a header gets there from a client on stdio", async () => {
  const schema = 'z.object({ region: z.string().meta({ "x-mcp-header": "Region" }) })';
  const { project, args, save } = await foreignProject("SDK v2 over HTTP");
  save("first", `server.registerTool("where", { inputSchema: ${schema} }, ({ region }) => text(region));`);
  const client = await connect(devStdio(project, args));
  onTestFinished(() => client.close());
  await client.listTools();
  expect(await callText(client, "where", { region: "Île-de-France" })).toBe("Île-de-France");
});
