// One project's life on Windows Node. Wine is not Windows: it has Windows' paths, processes and pipes, but Linux's
// file system underneath, with no locked files and no virus scanner.
import { copyFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { beforeAll, beforeEach, expect, onTestFailed, onTestFinished, test, vi } from "vitest";
import { read, succeed } from "../scaffold/support.js";
import { callText, readWidget } from "../support/apps.js";
import { newPage } from "../support/browser.js";
import { connect } from "../support/clients.js";
import { createBin } from "../support/process.js";
import { scratchFolder } from "../support/project.js";
import { keepWineRunning, scratchFolders, startWindowsNode, windowsPath, windowsProcesses } from "./wine.js";

const SLOW_MS = 600_000;
const MCP_APP = "node_modules\\create-mcp-app\\bin\\mcp-app.js";
vi.setConfig({ testTimeout: SLOW_MS });

const parent = scratchFolder();
const root = join(parent, "My Café");
const processes = () => windowsProcesses(basename(parent));
const eventually = (check) => expect.poll(check, { timeout: 120_000, interval: 200 });

async function runToEnd(args, cwd = root) {
  const program = startWindowsNode(args, { cwd });
  expect(await program.exited, program.output).toBe(0);
  return program.output;
}

async function startServer(args, options) {
  const server = startWindowsNode(args, options);
  onTestFinished(() => server.stop("SIGKILL"));
  onTestFailed(() => console.error(server.output));
  await eventually(() => server.output).toMatch(/http:\/\/[\d.]+:\d+\/mcp/);
  const [url, origin] = await server.waitFor(/(http:\/\/[\d.]+:\d+)\/mcp/);
  return Object.assign(server, { url, origin });
}

const startDev = () => startServer([MCP_APP, "dev", "--no-open", "--port", "0"], { cwd: root });

/** The file's text with one change, and with the line ends that Windows editors write. */
const edited = (file, from, to) => read(root, file).replace(from, to).replace(/\r?\n/g, "\r\n");

let scaffolded;
beforeAll(async () => {
  await keepWineRunning();
  scaffolded = await runToEnd([windowsPath(createBin), "My Café", "--no-install", "--no-git"], parent);
  // Linux's npm fetches the Windows packages in a fraction of the time that npm takes under Wine.
  const flags = ["--os=win32", "--cpu=x64", "--ignore-scripts", "--no-audit", "--prefer-offline"];
  await succeed("npm", ["install", ...flags], { cwd: root });
}, SLOW_MS);

beforeEach(() => {
  const originals = ["widgets/picker.html", "src/tools/pick-contact.ts"].map((file) => [file, read(root, file)]);
  return () => {
    for (const [file, text] of originals) writeFileSync(join(root, file), text);
  };
});

test("the scaffolder makes a project, and speaks as Windows does", () => {
  expect(scaffolded).toContain(windowsPath(root));
  expect(scaffolded).toContain('cd "My Café"');
  expect(JSON.parse(read(root, "package.json")).dependencies["create-mcp-app"]).toMatch(/^file:vendor\/[\w.-]+$/);
  expect(read(root, "src/server.ts")).toContain('"./tools/pick-contact.ts"');
});

test("dev applies a save of a widget and of the server, and Ctrl+C leaves nothing behind", async () => {
  const earlier = scratchFolders();
  const dev = await startDev();
  await eventually(scratchFolders).not.toEqual(earlier);
  const client = await connect(dev.url);
  expect(await callText(client, "pick_contact")).toBe("Found 8 contacts.");
  const page = await newPage();
  const payload = JSON.stringify({ contacts: [{ id: "1", name: "Ada", team: "A", email: "a@example.com" }] });
  await page.goto(`${dev.origin}/widget-preview?${new URLSearchParams({ payload })}`);
  await page.getByRole("button", { name: "Ada" }).waitFor();

  writeFileSync(join(root, "widgets/picker.html"), edited("widgets/picker.html", /Search contacts/g, "Find someone"));
  await page.getByPlaceholder("Find someone").waitFor();
  await page.close();

  const tool = "src/tools/pick-contact.ts";
  writeFileSync(join(root, `${tool}~`), edited(tool, "`Found", "`Matched"));
  renameSync(join(root, `${tool}~`), join(root, tool));
  await eventually(() => callText(client, "pick_contact")).toBe("Matched 8 contacts.");
  expect(dev.output).not.toMatch(/error|warning/);

  await client.close();
  expect(processes()).not.toEqual([]);
  expect(await dev.stop("SIGINT"), dev.output).toBe(0);
  await eventually(processes).toEqual([]);
  expect(scratchFolders()).toEqual(earlier);
});

test("the printed desktop config serves over stdio, and nothing outlives a killed dev or a host that quits", async () => {
  const dev = await startDev();
  const [config] = await dev.waitFor(/\{"mcpServers".*\}/);
  await callText(await connect(dev.url, { kind: "v1" }), "pick_contact");
  await dev.stop("SIGKILL");
  await eventually(processes).toEqual([]);

  const [server] = Object.values(JSON.parse(config).mcpServers);
  writeFileSync(join(root, "desktop-config.json"), JSON.stringify(server));
  copyFileSync(join(import.meta.dirname, "windows-desktop-host.js"), join(root, "desktop-host.js"));
  const [, result] = /RESULT (.*)/.exec(await runToEnd(["desktop-host.js"]));
  expect(JSON.parse(result)).toEqual({
    platform: "win32",
    after: "Listed 8 contacts.",
    mimeType: "text/html;profile=mcp-app",
  });
  await eventually(processes).toEqual([]);
});

test("build makes one file that runs alone, and stops at Ctrl+C", async () => {
  await runToEnd([MCP_APP, "build"]);
  const alone = scratchFolder();
  copyFileSync(join(root, "dist/server.mjs"), join(alone, "server.mjs"));
  expect(read(alone, "server.mjs")).not.toContain(basename(parent));
  const built = await startServer(["server.mjs"], { cwd: alone, env: { PORT: "0" } });
  const client = await connect(built.url);
  expect(await callText(client, "pick_contact")).toMatch(/ 8 contacts\.$/);
  expect((await readWidget(client, "picker")).text).toContain('id="search"');
  await client.close();
  expect(await built.stop("SIGINT"), built.output).toBe(0);
});
