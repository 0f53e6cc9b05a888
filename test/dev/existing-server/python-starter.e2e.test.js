import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { read, scaffoldLinked, succeed } from "../../scaffold/support.js";
import { callText } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { freePort } from "../../support/free-port.js";
import { mcpApp, mcpAppBin, start, startDev } from "../../support/process.js";
import { openWorkbench } from "../../workbench/support.js";
import { openChat } from "../shell/chat-host.js";
import { shows } from "../shell/support.js";
import { python, withPython } from "./support.js";

let root;
const command = (...args) => succeed(process.execPath, [mcpAppBin, ...args], { cwd: root });

function edit(file, from, to) {
  const original = read(root, file);
  writeFileSync(join(root, file), original.replace(from, to));
  onTestFinished(() => writeFileSync(join(root, file), original));
}

async function serveOverHttp() {
  const port = await freePort();
  const server = start(python, [join(root, "server.py"), "--http"], { env: { PORT: port } });
  onTestFinished(() => server.stop());
  const url = `http://127.0.0.1:${port}/mcp`;
  await expect.poll(() => fetch(url, { method: "POST" })).toBeInstanceOf(Response);
  return url;
}

async function expectLiveReload(args) {
  const dev = await startDev(root, args);
  onTestFinished(() => dev.stop());
  const view = await (await openChat(dev.url)).mount("pick_contact", { filter: "design" });
  await shows(view, "Ben Sample");
  edit("widgets/picker.html", ">Next<", ">Onward<");
  await expect.poll(view.text).toMatch(/Ben Sample.*Onward/s);
  expect(dev.output).not.toMatch(/Traceback|Failed to validate/);
}

// The SDK reaches the .venv from the Python that made it, with no download. That Python is not on the PATH.
beforeAll(async () => {
  root = await scaffoldLinked("--template", "python");
  await succeed(python, ["-m", "venv", "--without-pip", "--system-site-packages", ".venv"], { cwd: root });
});

test("with nothing built, a save changes the widget in an open chat, over stdio", () => expectLiveReload([]));

test("and over HTTP", async () => expectLiveReload(["--url", await serveOverHttp()]));

test("with nothing built, the server by itself serves a page that says so", async () => {
  const client = await connect({ command: python, args: [join(root, "server.py")] }, { kind: "v1" });
  const [tool] = (await client.listTools()).tools;
  const { contents } = await client.readResource({ uri: tool._meta.ui.resourceUri });
  expect(contents[0].text).toContain("Run npm run build");
});

test("its own test passes", async () => {
  expect(await succeed("npm", ["test"], { cwd: root })).toMatch(/pass 1\n.*fail 0/);
});

test("check asks for a build, and finds nothing once its script has made one", async () => {
  const { stdout } = await mcpApp(["check", "--json"], { cwd: root });
  expect(JSON.parse(stdout).findings).toMatchObject([{ rule: "unbuilt-widget" }]);
  mkdirSync(join(root, "node_modules/.bin"));
  symlinkSync(mcpAppBin, join(root, "node_modules/.bin/mcp-app"));
  const report = await succeed("npm", ["run", "--silent", "check", "--", "--json"], { cwd: root });
  expect(JSON.parse(report).findings).toEqual([]);
});

test.each([
  ["the SDK", "Contacts(filter=filter, contacts=SAMPLE_CONTACTS).model_dump()", '{"filter": filter}'],
  ["its model", "contacts=SAMPLE_CONTACTS", 'contacts="nobody"'],
  ["a model inside it", "contacts=SAMPLE_CONTACTS", 'contacts=[Contact(id="c1")]'],
])("a result that %s refuses is a problem in the workbench", async (_refuser, from, to) => {
  edit("server.py", from, to);
  const dev = await startDev(root);
  onTestFinished(() => dev.stop());
  const problems = await (await openWorkbench(dev.origin, "?tool=pick_contact")).panel("Problems");
  await expect.poll(() => problems.innerText()).toMatch(/call-failed.*validation error.*fits the tool's outputSchema/s);
});

test("built, it serves its widget by itself, under a URI that changes with it and under the old one", async () => {
  const uriIn = async (client) => (await client.listTools()).tools[0]._meta.ui.resourceUri;
  await command("build");
  const first = await connect({ command: python, args: [join(root, "server.py")] }, { kind: "v1" });
  const oldUri = await uriIn(first);

  edit("widgets/picker.html", ">Next<", ">Onward<");
  await command("build");
  const url = await serveOverHttp();
  const client = await connect(url);
  expect(await callText(client, "pick_contact", { filter: "sales CHLOE" })).toBe("Found 1 contact.");
  expect(await uriIn(client)).not.toBe(oldUri);
  expect((await client.readResource({ uri: oldUri })).contents[0]).toMatchObject({
    mimeType: "text/html;profile=mcp-app",
    text: read(root, "dist/widgets/picker.html"),
    _meta: { ui: { prefersBorder: true } },
  });
  await expect.poll((await (await openChat(url)).mount("pick_contact")).text).toMatch(/Ada Example.*Onward/s);
});

test("add writes only the widget, and the lines that it prints work in server.py", async () => {
  const output = await command("add", "import", "--template", "progress");
  expect(output.match(/^(created|updated) .*/gm)).toEqual(["created widgets/import.html", "created widgets/import.ts"]);
  expect(existsSync(join(root, /see (.*\.ts)\./.exec(output)[1]))).toBe(true);

  const lines = output.match(/^ {2}.*/gm).map((line) => line.slice(2));
  edit("server.py", "if __name__", `${lines.join("\n")}\nif __name__`);
  const client = await connect({ command: python, args: [join(root, "server.py")] }, { kind: "v1" });
  expect((await client.listTools()).tools.slice(1)).toMatchObject([
    { name: "import", _meta: { ui: { resourceUri: expect.stringContaining("ui://widgets/import.") } } },
    { name: "import_status", _meta: { ui: { visibility: ["app"] } } },
    { name: "import_cancel", _meta: { ui: { visibility: ["app"] } } },
  ]);
});

test("with no .venv, it runs on the Python of the PATH", async () => {
  rmSync(join(root, ".venv"), { recursive: true });
  const output = await succeed(process.execPath, [mcpAppBin, "call", "pick_contact"], { cwd: root, env: withPython });
  expect(output).toContain("Found 8 contacts.");
});
