import { renameSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { callText, readWidget } from "../../support/apps.js";
import { devApp, versioned } from "../support.js";

const version = (client) => expect.poll(() => callText(client, "version").catch(String));
const widgets = (client) => expect.poll(async () => (await client.listResources()).resources.map(({ name }) => name));
const html = (client, name) =>
  expect.poll(async () => (await readWidget(client, name).catch((error) => ({ text: error.message }))).text);
const plain = { args: ["--no-live"] };

test("widgets can be added, renamed, moved into a folder and deleted", async () => {
  const { project, client, dev } = await devApp({}, plain);
  project.write("widgets/a.html", "<p>A</p>");
  await widgets(client).toEqual(["a"]);
  renameSync(project.path("widgets/a.html"), project.path("widgets/b.html"));
  await widgets(client).toEqual(["b"]);
  project.write("widgets/b/index.html", '<script src="main.js"></script>');
  await dev.waitFor(/are both the widget "b"/);
  project.remove("widgets/b.html");
  await html(client, "b").toMatch(/Cannot inline "main\.js"/);
  project.write("widgets/b/main.js", 'alert("one")');
  await html(client, "b").toContain('alert("one")');
  renameSync(project.path("widgets/b"), project.path("widgets/c"));
  await widgets(client).toEqual(["c"]);
  project.write("widgets/c/main.js", 'alert("two")');
  await html(client, "c").toContain('alert("two")');
  project.remove("widgets");
  await widgets(client).toEqual([]);
  project.write("widgets/d/index.html", "<p>D</p>");
  await html(client, "d").toBe("<p>D</p>");
  project.write("widgets/d/index.html", "<p>E</p>");
  await html(client, "d").toBe("<p>E</p>");
});

test("a save rebuilds only the widgets that it touches, in one line each", async () => {
  const link = '<link rel="stylesheet" href="_shared.css">';
  const { project, client, dev } = await devApp(
    { "widgets/a.html": link, "widgets/b.html": link, "widgets/c.html": "<p>C</p>", "widgets/_shared.css": "p{top:0}" },
    plain,
  );
  for (const name of ["a", "b", "c"]) await readWidget(client, name);
  const pid = await callText(client, "pid");
  project.writeByRename("widgets/_shared.css", "p{top:1px}");
  for (const name of ["a", "b"]) await html(client, name).toContain("top:1px");
  expect(await callText(client, "pid")).toBe(pid);
  await expect
    .poll(() => dev.output.match(/widget \w rebuilt/g)?.sort())
    .toEqual(["widget a rebuilt", "widget b rebuilt"]);
});

test("a tool's file can be imported before it exists, renamed and deleted", async () => {
  const { project, client, dev, save } = await devApp();
  save("word", { top: 'import { word } from "./tools/word.ts";' });
  await dev.waitFor(/Could not resolve "\.\/tools\/word\.ts"/);
  project.write("src/tools/word.ts", 'export const word = "found";');
  await version(client).toBe("found");
  const from = dev.output.length;
  renameSync(project.path("src/tools/word.ts"), project.path("src/tools/term.ts"));
  await dev.waitFor(/Could not resolve/, from);
  save('word + "!"', { top: 'import { word } from "./tools/term.ts";' });
  await version(client).toBe("found!");
});

test(".env is loaded and followed, below the real environment", async () => {
  const { project, client } = await devApp({
    "src/server.ts": versioned("[process.env.WORD, process.env.NO_COLOR]"),
    ".env": '\ufeffWORD="é # one"\r\nNO_COLOR=file\r\n',
  });
  await version(client).toBe("é # one,1");
  project.writeByRename(".env", "export WORD=two");
  await version(client).toBe("two,1");
  project.remove(".env");
  await version(client).toBe(",1");
});

test("imports from outside src, and from outside the project, are followed", async () => {
  const top =
    'import data from "../data/words.json"; import { far } from "../../far.ts"; import { hidden } from "../.hidden/a.ts";';
  const { project, client } = await devApp({
    "src/server.ts": versioned("[data.word, far, hidden]", { top }),
    "data/words.json": '{ "word": "a" }',
    "../far.ts": 'export const far = "b";',
    ".hidden/a.ts": 'export const hidden = "c";',
  });
  await version(client).toBe("a,b,c");
  project.write("data/words.json", '{ "word": "A" }');
  await version(client).toBe("A,b,c");
  for (const far of ["B", "BB"]) {
    project.writeByRename("../far.ts", `export const far = "${far}";`);
    await version(client).toBe(`A,${far},c`);
  }
  project.write(".hidden/a.ts", 'export const hidden = "C";');
  await version(client).toBe("A,BB,C");
});

test("the config can be added, broken, fixed and removed", async () => {
  const { project, client, dev } = await devApp({
    "other.ts": versioned('"other"'),
    "widgets/a.html": "",
    "views/b.html": "",
  });
  project.write("names.ts", 'export const folder = "views";');
  project.write(
    "mcp-app.config.ts",
    'import { folder } from "./names.ts"; export default { entry: "other.ts", widgets: folder };',
  );
  await version(client).toBe("other");
  await widgets(client).toEqual(["b"]);
  project.write("names.ts", "export const folder = 5;");
  await dev.waitFor(/config error "widgets" .* wrong shape/);
  await version(client).toBe("other");
  project.write("names.ts", 'export const folder = "widgets";');
  await widgets(client).toEqual(["a"]);
  project.remove("mcp-app.config.ts");
  await version(client).toBe("1");
});

test("a config that is broken at the start is waited for", async () => {
  const { project, client, dev } = await devApp({ "mcp-app.config.ts": "export default {" });
  await dev.waitFor(/config error/);
  project.write("mcp-app.config.ts", "export default {};");
  await version(client).toBe("1");
});

test("installing a missing package fixes the server and the widget", async () => {
  const { project, client, dev } = await devApp(
    {
      "src/server.ts": versioned("word", { top: 'import word from "late";' }),
      "widgets/a.html": '<script type="module">import word from "late"; alert(word)</script>',
    },
    plain,
  );
  await dev.waitFor(/server error Could not resolve "late"/);
  await dev.waitFor(/widget a error Could not resolve "late"/);
  project.write("node_modules/late/package.json", "{}");
  project.write("node_modules/late/index.js", 'module.exports = "installed";');
  await version(client).toBe("installed");
  await html(client, "a").toContain("installed");

  project.write("node_modules/late/index.js", 'module.exports = "upgraded";');
  project.write("package-lock.json", "{}");
  await version(client).toBe("upgraded");
  await html(client, "a").toContain("upgraded");
});

test("a burst of saves ends in the last one", async () => {
  const { project, client } = await devApp({ "widgets/a.html": "" }, plain);
  await readWidget(client, "a");
  for (let round = 0; round < 60; round++) {
    if (round % 7 === 0) writeFileSync(project.path("src/server.ts"), "const = ;");
    (round % 3 ? project.write : project.writeByRename)("src/server.ts", versioned(round));
    project.write("widgets/a.html", `<p>${round}</p>`);
    await new Promise(setImmediate);
  }
  await version(client).toBe("59");
  await html(client, "a").toBe("<p>59</p>");
});

test("saves are noticed by polling, for mounts that raise no events", async () => {
  const { client, save } = await devApp({}, { env: { CHOKIDAR_USEPOLLING: "1" } });
  for (const label of ["22", "333"]) {
    save(label);
    await version(client).toBe(label);
  }
});
