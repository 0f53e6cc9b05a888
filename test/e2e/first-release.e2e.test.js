// test/fixtures/first-release is what commit d54b3ac made, without vendor/. Never edit it to make this pass. It came from:
//   create-mcp-app first-release --template react
//   mcp-app add booking --template form
//   mcp-app add sales --template chart --tailwind
// Its mcpb.json is the example in that release's manual.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { beforeAll, expect, test } from "vitest";
import { succeed } from "../scaffold/support.js";
import { callText, readWidget } from "../support/apps.js";
import { connect } from "../support/clients.js";
import { mcpAppBin, run, startBuilt } from "../support/process.js";
import { repoRoot, scratchFolder } from "../support/project.js";

const SLOW_MS = 600_000;
const root = join(scratchFolder(), "first-release");
const npm = (...args) => succeed("npm", args, { cwd: root });

// It upgrades as the manual says.
beforeAll(async () => {
  cpSync(join(repoRoot, "test/fixtures/first-release"), root, { recursive: true });
  await succeed(process.execPath, [mcpAppBin, "upgrade"], { cwd: root, env: { npm_config_prefer_offline: "true" } });
}, SLOW_MS);

test("its own copy of the tool says where an upgrade comes from", async () => {
  const { code, stderr } = await run("npm", ["run", "mcp-app", "--", "upgrade"], { cwd: root });
  expect([code, stderr]).toEqual([1, expect.stringContaining("Run the newer one here")]);
});

test("its types check", () => npm("run", "typecheck"));

test("its tests pass", { timeout: SLOW_MS }, async () => {
  expect(await npm("test")).toMatch(/pass 3\n.*fail 0/);
});

test("check draws each of its scenarios, and finds nothing", { timeout: SLOW_MS }, async () => {
  const report = JSON.parse(await npm("run", "--silent", "check", "--", "--json"));
  expect(report).toMatchObject({ ok: true, findings: [], checked: { tools: 4, widgets: 3, calls: 4 } });
});

test("its build answers, also under the URIs that old chats hold", async () => {
  await npm("run", "build");
  const client = await connect((await startBuilt(join(root, "dist/server.mjs"))).url);
  expect(await callText(client, "pick_contact", { filter: "design" })).toBe("Found 2 contacts.");
  expect((await readWidget(client, "sales.0123456789ab")).text).toContain("tailwindcss");
});

test("its desktop bundle follows its mcpb.json", async () => {
  await npm("run", "build", "--", "--target", "mcpb");
  const files = unzipSync(readFileSync(join(root, "dist/first-release.mcpb")));
  expect(JSON.parse(Buffer.from(files["manifest.json"]))).toMatchObject({
    display_name: "Notes",
    server: { mcp_config: { env: { API_KEY: expect.stringContaining("user_config.key") } } },
  });
});
