import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { callText } from "../../support/apps.js";
import { devApp, versioned } from "../support.js";
import { testSwaps } from "./swap-cases.js";

describe.each([
  ["modern", false],
  ["v1", true],
])("a %s client (stdio: %s)", testSwaps);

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
