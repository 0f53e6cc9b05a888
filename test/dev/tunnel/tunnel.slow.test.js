import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { pollUri } from "../../../src/protocol/live-protocol.ts";
import { bearer } from "../../runtime/auth/issuer.js";
import { rpc, send } from "../../runtime/limits/support.js";
import { accessHeaders } from "../../support/access.js";
import { callText, readWidget, serverSource } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { deadlinesEnv } from "../../support/deadlines.js";
import { mcpApp, startDev } from "../../support/process.js";
import { createProject, repoRoot, scratchFolder } from "../../support/project.js";
import { isRunning } from "../support.js";

const CONNECTOR = "https://sample-words.trycloudflare.com/mcp";
const project = createProject({
  "widgets/card.html": "<p>First</p>",
  "src/server.ts": serverSource(
    '{ name: "hello", widget: "card", handler: () => text("Hello") }',
    `auth: { type: "custom", issuer: "https://issuer.example.com", resource: "${CONNECTOR}", verify: (subject) => ({ subject }) }`,
  ),
});

/** A PATH that holds only the stand-in, so that a real cloudflared is never run. */
function standInEnv() {
  const folder = scratchFolder();
  const script = `#!/bin/sh\nexec "${process.execPath}" "${join(repoRoot, "test/dev/tunnel/fake-cloudflared.js")}" "$@"\n`;
  writeFileSync(join(folder, "cloudflared"), script, { mode: 0o755 });
  return { PATH: folder, STAND_IN_STATE: join(folder, "state.json") };
}

async function startTunnel({ root } = project) {
  const env = standInEnv();
  const dev = await startDev(root, ["--tunnel"], env);
  const { pid, port } = JSON.parse(readFileSync(env.STAND_IN_STATE));
  return { dev, pid, outside: `http://127.0.0.1:${port}` };
}

const failedStart = (env) => mcpApp(["dev", "--tunnel", "--no-open", "--port", "0"], { cwd: project.root, env });

describe.skipIf(process.platform === "win32")("dev --tunnel", () => {
  test("exposes MCP, live reload and auth metadata, nothing else, and ends with dev", async () => {
    const { dev, outside } = await startTunnel();
    await dev.waitFor(new RegExp(`add ${CONNECTOR} as a custom connector`));
    expect((await send(`${outside}/mcp`, rpc("ping"))).status).toBe(401);
    expect((await send(`${outside}/.well-known/oauth-protected-resource/mcp`)).json().resource).toBe(CONNECTOR);
    const client = await connect(`${outside}/mcp`, { headers: bearer("ada") });
    expect(await callText(client, "hello")).toBe("Hello");

    const poll = async (state) =>
      JSON.parse((await client.readResource({ uri: pollUri("ui://widgets/card.html", state) })).contents[0].text);
    const { cursor } = await poll({});
    const held = poll({ cursor, wait: 1 });
    project.write("widgets/card.html", "<p>Second</p>");
    expect((await held).widget.page).toContain("Second");

    expect((await send(`${dev.origin}/`, undefined, await accessHeaders(dev.origin))).status).toBe(200);
    for (const path of ["/", "/widget-preview?payload={}", "/mcp/workbench", "/.well-known/oauth-x/..%2f..%2f"]) {
      for (const headers of [{}, { "x-host": "localhost" }])
        expect((await send(outside + path, undefined, headers)).status, path).toBe(404);
    }
    expect((await send(`${outside}/mcp`, rpc("ping"), { origin: "https://other.example.com" })).status).toBe(403);
    expect((await send(dev.origin, undefined, { host: new URL(CONNECTOR).host })).status).toBe(403);

    await dev.stop();
    await expect
      .poll(() =>
        send(outside).then(
          () => "open",
          ({ code }) => code,
        ),
      )
      .toBe("ECONNREFUSED");
  });

  test("serves a widget's large file from the tunnel's address", async () => {
    const app = createProject({
      "mcp-app.config.ts": 'export default { publicUrl: "https://example.com" };',
      "src/server.ts": serverSource(""),
      "widgets/card.html": '<img src="_photo.png">',
      "widgets/_photo.png": "x".repeat(600_000),
    });
    const { dev, outside } = await startTunnel(app);
    const { origin } = new URL(CONNECTOR);
    const { text, _meta } = await readWidget(await connect(`${outside}/mcp`), "card");
    const [path] = /\/widget-files\/[\w.]+/.exec(text);
    expect(text).toContain(origin + path);
    expect(_meta.ui.csp).toEqual({ resourceDomains: [origin], connectDomains: [origin] });
    const reply = await fetch(outside + path, { headers: { origin: "null" } });
    expect(reply.headers.get("access-control-allow-origin")).toBe("*");
    expect(await reply.text()).toHaveLength(600_000);
    await dev.stop();
  });

  test("exposes only the routes that the app names, and follows a save", async () => {
    const source = (paths) =>
      serverSource("", `routes: (request) => new Response(new URL(request.url).pathname), tunnelRoutes: ${paths}`);
    const app = createProject({ "src/server.ts": source('["/hook", "/oauth/*"]') });
    const { dev, outside } = await startTunnel(app);
    // As a string, the path would lose its dots on the way.
    const statusOf = async (path) => (await once(get(outside, { path }), "response"))[0].resume().statusCode;
    for (const path of ["/hook?a=1", "/oauth/callback"]) expect(await statusOf(path), path).toBe(200);
    const closed = [
      "/",
      "/admin",
      "/hook/more",
      "/oauth",
      "/oauth/../admin",
      "/oauth/%2e%2e/admin",
      "/oauth/..\\admin",
    ];
    for (const path of [...closed, "/.well-known/oauth-x", "/.well-known/oauth-x/../../admin"])
      expect(await statusOf(path), path).toBe(404);
    expect((await send(`${dev.origin}/admin`)).text).toBe("/admin");
    await dev.waitFor(/The tunnel doesn't pass \/admin. .*tunnelRoutes/);

    app.write("src/server.ts", source("[]"));
    await expect.poll(() => statusOf("/hook")).toBe(404);
  });

  test("says when the tunnel is lost, and goes on serving", async () => {
    const { dev, pid } = await startTunnel();
    process.kill(pid);
    await dev.waitFor(/cloudflared ended with SIGTERM[\s\S]*no longer works/);
    expect((await send(dev.url, rpc("ping"), bearer("ada"))).status).toBe(200);
  });

  test("ends when dev is killed outright", async () => {
    const { dev, pid } = await startTunnel();
    expect(isRunning(pid)).toBe(true);
    await dev.stop("SIGKILL");
    await expect.poll(() => isRunning(pid)).toBe(false);
  });

  test("passes on why cloudflared failed", async () => {
    const { code, stderr } = await failedStart({ ...standInEnv(), STAND_IN_FAILS: "1" });
    expect([code, stderr]).toEqual([1, expect.stringMatching(/ended with code 1[\s\S]*no such host/)]);
  });

  test("announces no address while cloudflared can't connect", async () => {
    const { code, output } = await failedStart({
      ...standInEnv(),
      ...deadlinesEnv({ tunnel: 2000 }),
      STAND_IN_OFFLINE: "1",
    });
    expect([code, output]).toEqual([1, expect.stringMatching(/did not connect in 2 s.*port 7844/)]);
    expect(output).not.toContain(CONNECTOR);
  });

  test("says how to install a missing cloudflared", async () => {
    const { code, stderr } = await failedStart({ PATH: scratchFolder() });
    expect([code, stderr]).toEqual([1, expect.stringContaining("brew install cloudflared")]);
    expect(stderr).not.toMatch(/\n\s+at /);
  });
});
