import { existsSync } from "node:fs";
import { expect, onTestFinished } from "vitest";
import { callText, devStdio, readWidget } from "../../support/apps.js";
import { connect, WITH_APPS } from "../../support/clients.js";
import { CSP, devBefore, externalProject } from "./servers.js";

/** Tries each kind of message through dev, in front of one of `SERVERS`, before and after a restart. */
export async function passesThrough(server, kind, front) {
  const { project, args, save, added } = await externalProject(server, { "widgets/card.html": "<p>From the file</p>" });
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
