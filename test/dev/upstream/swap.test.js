import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { callText } from "../../support/apps.js";
import { devApp, isRunning, versioned } from "../support.js";

const WAITING = `{ name: "wait", async handler(_, { mcpReq }) {
  appendFileSync("calls.log", "started\\n");
  mcpReq.signal.onabort = () => appendFileSync("calls.log", "aborted\\n");
  while (!existsSync("go.log")) await new Promise((resolve) => setTimeout(resolve, 10));
  mcpReq.signal.onabort = null;
  return text("finished");
} }`;
const FS = 'import { appendFileSync, existsSync } from "node:fs"; import { spawn } from "node:child_process";';
const logOf = (project) =>
  existsSync(project.path("calls.log")) ? readFileSync(project.path("calls.log"), "utf8") : "";

describe.each([
  ["modern", false],
  ["v1", true],
])("a %s client (stdio: %s)", testSwaps);

describe.each([
  ["legacy", false],
  ["v1", false],
  ["modern", true],
])("a %s client (stdio: %s)", { tags: ["slow"] }, testSwaps);

function testSwaps(kind, stdio) {
  const call = (client, name, options) =>
    kind === "v1" ? client.callTool({ name }, undefined, options) : client.callTool({ name }, options);

  test("has its running call finished by the old version, which then ends before the new one loads", async () => {
    const top = `${FS} setInterval(() => {}, 10); const child = spawn("sleep", ["600"]);`;
    const tools = `${WAITING}, { name: "child", handler: () => text(child.pid) }`;
    const { project, client, save } = await devApp(
      { "src/server.ts": versioned("1", { top, tools }) },
      { kind, stdio },
    );
    const pids = [await callText(client, "pid"), await callText(client, "child")];
    const waiting = callText(client, "wait");
    await expect.poll(() => logOf(project)).toBe("started\n");
    for (const label of ["2", "3"]) save(label);
    expect(await callText(client, "version")).toBe("1");
    expect(pids.map(isRunning)).toEqual([true, true]);
    appendFileSync(project.path("go.log"), "");
    expect(await waiting).toBe("finished");
    await expect.poll(() => callText(client, "version")).toBe("3");
    expect(pids.filter(isRunning)).toEqual([]);
    expect(logOf(project)).toBe("started\n");
  });

  test("can cancel a call, even one that a save is waiting for", async () => {
    const { project, client, save } = await devApp(
      { "src/server.ts": versioned("1", { top: FS, tools: WAITING }) },
      { kind, stdio },
    );
    const pid = await callText(client, "pid");
    const cancel = new AbortController();
    const waiting = call(client, "wait", { signal: cancel.signal }).catch(() => "cancelled");
    await expect.poll(() => logOf(project)).toBe("started\n");
    save("2");
    cancel.abort();
    expect(await waiting).toBe("cancelled");
    await expect.poll(() => logOf(project)).toBe("started\naborted\n");
    await expect.poll(() => callText(client, "version")).toBe("2");
    expect(isRunning(pid)).toBe(false);
  });

  test("hears list_changed when a list really changed", async () => {
    const { project, client, save } = await devApp({}, { kind, stdio });
    const heard = [];
    client.fallbackNotificationHandler = async ({ method }) => heard.push(method.split("/")[1]);
    if (kind === "modern") await client.listen({ toolsListChanged: true, resourcesListChanged: true });
    save("2");
    await expect.poll(() => callText(client, "version")).toBe("2");
    project.write("widgets/new.html", "<p>New</p>");
    await expect.poll(() => heard).toEqual(["resources"]);
    project.write("widgets/new.html", "<p>Edited</p>");
    save("2", { tools: '{ name: "added", handler: () => text("") }' });
    await expect.poll(() => heard).toEqual(["resources", "tools"]);
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain("added");
  });

  test("stays connected to a project that is broken at the start", async () => {
    const { client, save } = await devApp({ "src/server.ts": "const = 1;" }, { kind, stdio });
    const heard = [];
    client.fallbackNotificationHandler = async ({ method }) => heard.push(method);
    if (kind === "modern") await client.listen({ toolsListChanged: true });
    expect((await client.listTools()).tools).toEqual([]);
    await expect(callText(client, "version")).rejects.toThrow(/doesn't start/);
    save("2");
    await expect.poll(() => heard).toContain("notifications/tools/list_changed");
    expect(await callText(client, "version")).toBe("2");
  });

  test("is told when its call ends the process, and that call is not run again", async () => {
    const tools = '{ name: "quit", handler() { appendFileSync("calls.log", "quit\\n"); process.exit(3); } }';
    const { project, client } = await devApp({ "src/server.ts": versioned("1", { top: FS, tools }) }, { kind, stdio });
    for (const _ of [1, 2]) {
      await expect(callText(client, "quit")).rejects.toThrow(/process ended during this call/);
      expect(await callText(client, "version")).toBe("1");
    }
    expect(logOf(project)).toBe("quit\nquit\n");
  });
}

test("the very next call after a save sees it", async () => {
  const { project, client, save } = await devApp({ "widgets/a.html": "<p>0</p>" }, { args: ["--no-live"] });
  await callText(client, "version");
  save("0");
  await expect.poll(() => callText(client, "version")).toBe("0");
  for (let round = 1; round <= 8; round++) {
    const write = round % 2 ? project.write : project.writeByRename;
    write("src/server.ts", versioned(round));
    expect(await callText(client, "version")).toBe(String(round));
    write("widgets/a.html", `<p>${round}</p>`);
    expect((await client.readResource({ uri: "ui://widgets/a.html" })).contents[0].text).toBe(`<p>${round}</p>`);
  }
});

test.each(["legacy", "modern"])(
  "over stdio, a new version knows the %s client and can ask it questions",
  async (kind) => {
    const top = 'import { acceptedContent, inputRequired } from "@modelcontextprotocol/server";';
    const tools = `{ name: "ask", handler(_, { mcpReq }) {
    const answer = acceptedContent(mcpReq.inputResponses, "who");
    const who = inputRequired.elicit({ message: "Who?", requestedSchema: { type: "object", properties: { name: { type: "string" } } } });
    return answer ? text(answer.name) : inputRequired({ inputRequests: { who } });
  } }`;
    const { client, save } = await devApp({}, { kind, stdio: true, capabilities: { elicitation: { form: {} } } });
    client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { name: "Zoë" } }));
    save("2", { top, tools });
    await expect.poll(() => callText(client, "version")).toBe("2");
    expect(await callText(client, "ask")).toBe("Zoë");
  },
);

test("over stdio a result is JSON, as it is from a build", async () => {
  const tools = `{ name: "user", mirror: false, handler: () => ({ ...text("Ada"), structuredContent: {
    site: new URL("https://example.com/ada"), account: { hash: "secret", toJSON: () => "hidden" }, greet() {} } }) },
    { name: "big", handler: () => ({ ...text("Big"), _meta: { count: 1n } }) }`;
  const { client } = await devApp({ "src/server.ts": versioned("1", { tools }) }, { stdio: true });
  const { structuredContent } = await client.callTool({ name: "user" });
  expect(structuredContent).toEqual({ site: "https://example.com/ada", account: "hidden" });
  void client.callTool({ name: "big" }).catch(() => {});
  expect(await callText(client, "version")).toBe("1");
});

test("a server that rewrites a file which it imports is not restarted for ever", async () => {
  const top = `import { writeFileSync } from "node:fs"; import state from "../state.json";
    writeFileSync("state.json", JSON.stringify({ starts: state.starts + 1 }));`;
  const { project, client, save } = await devApp({ "state.json": '{ "starts": 0 }' });
  save("2", { top });
  const pid = await callText(client, "pid");
  expect(await callText(client, "pid")).toBe(pid);
  expect(readFileSync(project.path("state.json"), "utf8")).toBe('{"starts":1}');
  save("3");
  await expect.poll(() => callText(client, "version")).toBe("3");
});

test("an old version whose call never ends is stopped at the deadline, and the caller is told", {
  tags: ["slow"],
  timeout: 180_000,
}, async () => {
  const { project, client, dev, save } = await devApp({ "src/server.ts": versioned("1", { top: FS, tools: WAITING }) });
  const pid = await callText(client, "pid");
  const outcome = client.callTool({ name: "wait" }, { timeout: 170_000 }).catch((error) => error.message);
  await expect.poll(() => logOf(project)).toBe("started\n");
  save("2");
  expect(await outcome).toMatch(/ended/);
  await dev.waitFor(/The save waits for wait to end[\s\S]*The old version was ended, as wait outlasted 60 s/);
  await expect.poll(() => isRunning(pid)).toBe(false);
  expect(await callText(client, "version")).toBe("2");
});
