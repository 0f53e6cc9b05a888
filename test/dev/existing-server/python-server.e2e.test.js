// The Python starter's server: its metadata, and how its errors show.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { read, scaffoldLinked } from "../../scaffold/support.js";
import { connect } from "../../support/clients.js";
import { startDev } from "../../support/process.js";
import { openWorkbench } from "../../workbench/support.js";
import { python, withPython } from "./support.js";

let root;
beforeAll(async () => {
  root = await scaffoldLinked("--template", "python");
});

function edit(file, from, to) {
  const original = read(root, file);
  writeFileSync(join(root, file), original.replace(from, to));
  onTestFinished(() => writeFileSync(join(root, file), original));
}

test("the preview finds its one widget, a crash names its line, and a page shows a syntax error", async () => {
  const lineOf = (text) => read(root, "server.py").split(text)[0].split("\n").length;
  edit("server.py", "    noun =", '    {}["nobody"]\n    noun =');
  const dev = await startDev(root, [], withPython);
  onTestFinished(() => dev.stop());
  const workbench = await openWorkbench(dev.origin);
  const preview = await workbench.page.request.get(`${dev.origin}/widget-preview?payload={}`);
  expect([preview.status(), await preview.text()]).toEqual([200, expect.stringContaining(">Next<")]);

  await (await connect(dev.url)).callTool({ name: "pick_contact" });
  await dev.waitFor(new RegExp(`server\\.py", line ${lineOf("nobody")}, in pick_contact[^]*KeyError: 'nobody'`));

  writeFileSync(join(root, "server.py"), read(root, "server.py").replace("def fold(", "def fold(,"));
  const problems = await workbench.panel("Problems");
  await expect.poll(() => problems.innerText()).toMatch(new RegExp(`server\\.py:${lineOf("def fold")}[^]*SyntaxError`));
});

test("it has the keys of ChatGPT and of older hosts", async () => {
  edit("server.py", "prefersBorder=True", 'csp={"connectDomains": ["https://api.example.com"]}');
  const client = await connect({ command: python, args: [join(root, "server.py")] }, { kind: "v1" });
  const [{ _meta }] = (await client.listTools()).tools;
  const uri = _meta.ui.resourceUri;
  expect(_meta).toMatchObject({ "ui/resourceUri": uri, "openai/outputTemplate": uri, "openai/widgetAccessible": true });
  expect((await client.readResource({ uri })).contents[0]._meta["openai/widgetCSP"]).toEqual({
    connect_domains: ["https://api.example.com"],
    resource_domains: [],
  });
});
