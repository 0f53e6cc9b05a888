// Files too large to inline, loaded by a real browser from dev, from builds and under check.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startApp } from "../../dist/tools/testing.js";
import { PNG } from "../compiler/support.js";
import { installed } from "../outside/hosts/installed.js";
import { buildAlone, devStdio, readWidget, serverSource } from "../support/apps.js";
import { newPage } from "../support/browser.js";
import { connect } from "../support/clients.js";
import { freePort } from "../support/free-port.js";
import { mcpApp, run, startBuilt, startDev } from "../support/process.js";
import { createProject } from "../support/project.js";
import { openWorkbench, shows } from "../workbench/support.js";
import { addPackages } from "./support.js";

const fromPackage = (path) => readFileSync(installed(path, `test/packages/node_modules/${path}`));
/** Decoders ignore what follows an image or a font. */
const padded = (bytes, size = 600_000) => Buffer.concat([bytes], size);

/** Silence, at 48,000 bytes a second. */
function wav(seconds) {
  const file = Buffer.alloc(44 + seconds * 48_000, 128);
  file.write("52494646ffffffff57415645666d7420100000000100010080bb000080bb00000100080064617461", "hex");
  file.writeUInt32LE(file.length - 8, 4);
  file.writeUInt32LE(file.length - 44, 40);
  return file;
}

const PORT = await freePort();
const PUBLIC_URL = `http://127.0.0.1:${PORT}`;
const config = (settings) => `export default ${JSON.stringify(settings)};`;
const TOOL = `{ name: "media", widget: "media", annotations: { title: "Show", readOnlyHint: true }, handler: () => text("ok") }`;
const WASM = "@electric-sql/pglite/dist/pglite.wasm";
const LOADED = `photo 2, icon inlined, font 1, audio 500 at 450, wasm ${fromPackage(WASM).length}`;

const project = createProject({
  "mcp-app.config.ts": config({ publicUrl: `${PUBLIC_URL}/mcp` }),
  "package.json": '{ "name": "media", "version": "1.0.0", "description": "Media", "author": "Test", "type": "module" }',
  "src/server.ts": serverSource(TOOL, 'widgets: { media: { csp: { resourceDomains: ["https://cdn.example.com"] } } }'),
  "widgets/media/index.html": `<!doctype html><html lang="en"><meta charset="utf-8"><link rel="stylesheet" href="style.css">
    <img id="photo" src="Été photo.PNG" alt=""><audio id="talk" src="talk.wav"></audio><main id="root">Loading</main>
    <script type="module" src="main.js"></script>`,
  "widgets/media/style.css": `@font-face { font-family: Big; src: url(big.ttf) } main { font-family: Big; background: url("Été photo.PNG") }`,
  "widgets/media/main.js": `import { connectWidget } from "create-mcp-app/widget";
    import wasm from "../../node_modules/${WASM}?url";
    import icon from "./icon.png";
    import imported from "./Été photo.PNG";
    connectWidget();
    const next = (event) => new Promise((resolve) => talk.addEventListener(event, resolve));
    if (imported !== photo.src) throw new Error("One file has two URLs.");
    const [fonts, bytes] = await Promise.all([document.fonts.load("1em Big"), fetch(wasm).then((reply) => reply.arrayBuffer()), photo.decode()]);
    if (talk.readyState === 0) await next("loadedmetadata");
    talk.currentTime = 450;
    await next("seeked");
    root.textContent = \`photo \${photo.naturalWidth}, icon \${icon.startsWith("data:") && "inlined"}, font \${fonts.length}, audio \${talk.duration} at \${talk.currentTime}, wasm \${bytes.byteLength}\`;`,
  "widgets/media/Été photo.PNG": padded(PNG),
  "widgets/media/icon.png": PNG,
  "widgets/media/big.ttf": padded(fromPackage("katex/dist/fonts/KaTeX_Main-Regular.ttf")),
  "widgets/media/talk.wav": wav(500),
});
addPackages(project, "@electric-sql/pglite");

const urlsIn = (html) => [...new Set(html.match(/https?:\/\/[\w.:-]+\/widget-files\/[\w.-]+/g))].sort();

async function expectToLoad(options) {
  const app = await startApp(options);
  try {
    const widget = await app.openWidget("media");
    await expect.poll(() => widget.frame.textContent("main"), { timeout: 20_000 }).toBe(LOADED);
    expect(widget.problems).toEqual([]);
  } finally {
    await app.close();
  }
}

describe("in dev", () => {
  let dev;
  beforeAll(async () => {
    dev = await startDev(project.root);
  });
  afterAll(() => dev.stop());

  test("they load in the strict host", () => expectToLoad({ url: dev.url }));

  test("they load in the workbench and the preview", async () => {
    const bench = await openWorkbench(dev.origin);
    await bench.pick("media");
    await bench.run();
    await shows(bench.widget().frameLocator("iframe[data-mcp-app-widget]"), LOADED);
    const preview = await newPage();
    await preview.goto(`${dev.origin}/widget-preview?widget=media&payload={}`);
    await shows(preview, LOADED);
    await preview.close();
  });

  test("a saved file gets a new URL", async () => {
    const client = await connect(dev.url);
    const photoUrl = async () => urlsIn((await readWidget(client, "media")).text).find((url) => url.endsWith(".png"));
    const before = await photoUrl();
    project.write("widgets/media/Été photo.PNG", padded(PNG, 700_000));
    await expect.poll(photoUrl).not.toBe(before);
    expect((await (await fetch(await photoUrl())).arrayBuffer()).byteLength).toBe(700_000);
  });

  test("a client on stdio is sent to dev's port", async () => {
    const [url] = urlsIn((await readWidget(await connect(devStdio(project)), "media")).text);
    expect((await fetch(url, { method: "HEAD" })).status).toBe(200);
  });
});

test("they load under the test helpers", () => expectToLoad({ root: project.root }));

test("check finds nothing but that some hosts run no WebAssembly", async () => {
  const { stdout } = await mcpApp(["check", "--json"], { cwd: project.root });
  expect(JSON.parse(stdout)).toMatchObject({ findings: [{ rule: "unportable-code" }], checked: { widgets: 1 } });
});

test("they load in front of someone else's server", async () => {
  const theirs = await startDev(
    createProject({ "src/server.ts": serverSource(TOOL), "widgets/media.html": "<p>Old" }).root,
    ["--no-live"],
  );
  const front = createProject({ "mcp-app.config.ts": config({ publicUrl: PUBLIC_URL, server: { url: theirs.url } }) });
  cpSync(project.path("widgets"), front.path("widgets"), { recursive: true });
  addPackages(front, "@electric-sql/pglite");
  const dev = await startDev(front.root);
  await expectToLoad({ url: dev.url });
  await Promise.all([dev.stop(), theirs.stop()]);
});

describe("built", () => {
  let file, server, urls;
  beforeAll(async () => {
    file = await buildAlone(project);
    server = await startBuilt(file, { PORT: String(PORT) });
    urls = urlsIn((await readWidget(await connect(server.url), "media")).text);
  });
  afterAll(() => server.stop());

  test("they load in the strict host", () => expectToLoad({ url: server.url }));

  test("the origin joins the csp, over stdio too", async () => {
    const client = await connect({ command: process.execPath, args: [file, "--stdio"] });
    const content = await readWidget(client, "media");
    const resourceDomains = ["https://cdn.example.com", PUBLIC_URL];
    for (const { _meta } of [content, ...(await client.listResources()).resources]) {
      expect(_meta.ui.csp).toEqual({ resourceDomains, connectDomains: [PUBLIC_URL] });
      expect(_meta["openai/widgetCSP"]).toEqual({ resource_domains: resourceDomains, connect_domains: [PUBLIC_URL] });
    }
    expect(urlsIn(content.text)).toEqual(urls);
    expect(urls).toHaveLength(4);
  });

  test("they are cached for ever, and sent in ranges", async () => {
    const url = urls.find((each) => each.endsWith(".wav"));
    const part = await fetch(url, { headers: { range: "bytes=8-11" } });
    expect([part.status, await part.text()]).toEqual([206, "WAVE"]);
    expect(Object.fromEntries(part.headers)).toMatchObject({
      "content-type": "audio/wav",
      "content-range": "bytes 8-11/24000044",
      "cache-control": "public, max-age=31536000, immutable",
    });
    expect((await fetch(url, { headers: { range: "bytes=99000000-" } })).status).toBe(416);
    expect((await fetch(url, { method: "POST" })).status).toBe(405);
    expect((await fetch(`${PUBLIC_URL}/widget-files/other.0123456789ab.png`)).status).toBe(404);
  });

  test("one that was not deployed is named in the log", async () => {
    rmSync(join(dirname(file), new URL(urls[0]).pathname));
    expect((await fetch(urls[0])).status).toBe(404);
    await server.waitFor(/Cannot read dist\/widget-files\/.*Deploy all of dist/);
  });
});

describe("a photo", () => {
  const photoProject = (settings, size) =>
    createProject({
      "mcp-app.config.ts": config(settings),
      "package.json": readFileSync(project.path("package.json")),
      "src/server.ts": serverSource(TOOL, 'auth: { type: "custom", verify: () => undefined }'),
      "src/scan.png": padded(PNG),
      "widgets/media.html": '<img src="_photo.png">',
      "widgets/_photo.png": padded(PNG, size),
    });
  const publicUrl = "https://example.com/shop/";
  const build = ({ root }, ...args) => mcpApp(["build", ...args], { cwd: root });

  test("needs no token, under the fetch target's prefix", async () => {
    const file = await buildAlone(photoProject({ publicUrl }), ["--target", "fetch"]);
    const [name] = readdirSync(join(dirname(file), "widget-files"));
    const url = `${publicUrl}widget-files/${name}`;
    expect(readFileSync(file, "utf8")).toContain(url);
    const script = join(dirname(file), "ask.mjs");
    writeFileSync(
      script,
      `import app from "./server.mjs"; console.log((await (await app.fetch(new Request("${url}"))).arrayBuffer()).byteLength);`,
    );
    expect((await run(process.execPath, [script])).stdout).toContain("600000");
  });

  test("is written beside the widgets alone, and removed once it has changed", async () => {
    const app = photoProject({ publicUrl });
    const built = async () => {
      expect((await build(app, "--target", "widgets", "--no-validate")).output).toContain(
        `at ${publicUrl}widget-files/`,
      );
      return JSON.parse(readFileSync(app.path("dist/widgets/manifest.json")));
    };
    const first = await built();
    expect(first.widgets.media._meta.ui.csp.resourceDomains).toEqual(["https://example.com"]);
    app.write("widgets/_photo.png", padded(PNG, 700_000));
    const paths = [first, await built()].flatMap(({ files }) => Object.keys(files));
    expect(paths.map((path) => existsSync(app.path(`dist/widgets/${path}`)))).toEqual([false, true]);
  });

  test("is inlined without a public URL", async () => {
    const app = photoProject({}, 900_000);
    expect((await build(app)).output).toMatch(/over 1 MiB.*Large files/);
    expect(readdirSync(app.path("dist"))).toEqual(["server.mjs"]);
  });

  test.each([
    ["in a desktop bundle", { publicUrl }, 600_000, ["--target", "mcpb"], /_photo\.png .* has no web server/],
    ["past 20 MB without a public URL", {}, 21e6, [], /over the 20 MB[\s\S]*set publicUrl/],
    ["under a public URL with no scheme", { publicUrl: "example.com" }, 100, [], /Write it as publicUrl: "https:/],
  ])("is refused %s", async (_, settings, size, args, message) => {
    const { code, output } = await build(photoProject(settings, size), ...args);
    expect(output).toMatch(message);
    expect(code).not.toBe(0);
  });

  test.each([
    '<img src="../src/scan.png">',
    "<style>p { background: url(../src/scan.png) }</style>",
    '<script type="module">import url from "../src/scan.png"; console.log(url);</script>',
  ])("of the server's is never served: %s", async (html) => {
    const app = photoProject({ publicUrl });
    app.write("widgets/media.html", html);
    expect((await build(app, "--target", "widgets", "--no-validate")).output).toMatch(/it is server code/);
  });
});
