import { beforeAll, describe, expect, test } from "vitest";
import { buildAlone, callText, devStdio, readWidget, serverSource, widgetSource } from "../../support/apps.js";
import { newPage } from "../../support/browser.js";
import { connect } from "../../support/clients.js";
import { mcpApp, run, startBuilt, startDev } from "../../support/process.js";
import { createProject } from "../../support/project.js";
import { logOf, rpc, send, toolCall } from "../limits/support.js";
import { buildFetch, startWorkerd } from "../targets/platforms.js";
import { bearer } from "./issuer.js";

const TOKEN = "sample-token-for-tests";
const HEADER = ["--header", `Authorization: Bearer ${TOKEN}`];
const env = { MCP_TOKEN: TOKEN };

const appWith = (auth) =>
  createProject({
    "widgets/card.html": widgetSource("<p>Guarded card</p>"),
    "src/server.ts": serverSource(
      `{ name: "show", description: "Shows a card.", widget: "card", roles: ["staff"], annotations: { readOnlyHint: true },
         handler: (_, { identity }) => text(identity.subject) },
       { name: "erase", roles: ["admin"], handler: () => text("Erased") },
       { name: "open", handler: (_, { identity }) => text(identity?.subject) }`,
      `auth: ${auth}, widgets: { card: { roles: ["staff"] } }`,
    ),
  });

describe("a static token", () => {
  const project = appWith('{ type: "token", env: "MCP_TOKEN", grants: { roles: ["staff"] } }');
  let file;
  beforeAll(async () => {
    file = await buildAlone(project);
  });

  test("lets in only its holder, with what it grants", async () => {
    const { url, origin } = await startBuilt(file, { MCP_TOKEN: `${TOKEN}\r\n` });
    for (const headers of [{}, bearer(`${TOKEN}x`), bearer(""), { authorization: TOKEN }])
      expect((await send(url, rpc("ping"), headers)).status).toBe(401);
    expect((await send(`${url}?access_token=${TOKEN}`, rpc("ping"))).status).toBe(401);
    expect((await send(url, toolCall("show"), { authorization: `bearer ${TOKEN}` })).status).toBe(200);
    expect((await send(url, toolCall("erase"), bearer(TOKEN))).status).toBe(403);
    expect((await send(`${origin}/healthz`)).status).toBe(200);
    expect((await send(`${origin}/.well-known/oauth-protected-resource`)).status).toBe(404);
  });

  test.each([
    [undefined, "is not set"],
    ["short", "at least 16"],
  ])("that is %s stops the built server", async (MCP_TOKEN, cause) => {
    const { code, output } = await run(process.execPath, [file], { env: { PORT: "0", MCP_TOKEN } });
    expect(code).toBe(1);
    expect(output).toMatch(new RegExp(`^The environment variable MCP_TOKEN.*${cause}.*\n$`));
  });

  test("comes from a Worker's bindings, without which the Worker stays closed", async () => {
    const folder = await buildFetch(project);
    const closed = await startWorkerd(folder);
    expect((await send(closed.url, rpc("ping"))).status).toBe(503);
    expect((await send(`${closed.origin}/healthz`)).status).toBe(503);
    const { url } = await startWorkerd(folder, env);
    expect((await send(url, rpc("ping"))).status).toBe(401);
    expect((await send(url, rpc("ping"), bearer(TOKEN))).status).toBe(200);
  });

  test("is not needed over stdio, where the caller has no role", async () => {
    const client = await connect({ command: process.execPath, args: [file, "--stdio"] });
    expect(await callText(client, "open")).toBe("undefined");
    await expect(callText(client, "show")).rejects.toThrow(/role staff/);
    await expect(readWidget(client, "card")).rejects.toThrow(/role staff/);
  });

  test("can be presented by call, check and the test helpers", async () => {
    const options = { cwd: project.root, env };
    expect((await mcpApp(["call", "show", ...HEADER], options)).stdout).toContain('"token"');
    const refused = await mcpApp(["call", "show"], options);
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("--header")]);
    const checked = await mcpApp(["check", "--no-browser", "--json", ...HEADER], options);
    expect(JSON.parse(checked.stdout), checked.output).toMatchObject({ errors: 0 });

    const { startApp } = await import("../../../dist/tools/testing.js");
    const app = await startApp({ url: (await startBuilt(file, env)).url, token: TOKEN });
    expect((await app.callTool("show")).content[0].text).toBe("token");
    await app.close();
  });

  test("can be presented by the workbench, where live reload goes on working", async () => {
    const { origin } = await startDev(project.root, HEADER, env);
    const page = await newPage();
    await page.goto(`${origin}/?tool=show`);
    const shown = async () =>
      (
        await Promise.all(
          page.frames().map((frame) =>
            frame
              .locator("body")
              .innerText()
              .catch(() => ""),
          ),
        )
      ).join();
    await expect.poll(shown).toContain("Guarded card");
    project.write("widgets/card.html", widgetSource("<p>Edited card</p>"));
    await expect.poll(shown).toContain("Edited card");
  });
});

test("auth.stdio gives the local caller an identity, in dev and in a build", async () => {
  const project = appWith('{ type: "token", env: "MCP_TOKEN", stdio: { roles: ["staff"] } }');
  for (const target of [
    devStdio(project),
    { command: process.execPath, args: [await buildAlone(project), "--stdio"] },
  ]) {
    const client = await connect(target, { kind: "legacy" });
    expect(await callText(client, "show")).toBe("local");
    expect((await readWidget(client, "card")).text).toContain("Guarded card");
    await expect(callText(client, "erase")).rejects.toThrow(/role admin/);
  }
});

test("a custom verifier decides, and its faults let nobody in", async () => {
  const project = appWith(`{ type: "custom", async verify(token) {
    if (token === "outage-token") throw new Error("No database to look up " + token);
    return { good: { subject: "cy", roles: ["staff"] }, stale: { subject: "cy", expiresAt: 1 }, sloppy: true,
      text: { subject: "cy", roles: "not-staff" } }[token];
  } }`);
  const server = await startBuilt(await buildAlone(project));
  for (const [token, status] of Object.entries({
    good: 200,
    bad: 401,
    stale: 401,
    text: 403,
    sloppy: 503,
    "outage-token": 503,
  }))
    expect((await send(server.url, toolCall("show"), bearer(token))).status, token).toBe(status);
  await server.waitFor(/No database to look up \[token\]/);
  expect(JSON.stringify(logOf(server))).not.toContain("outage-token");
});
