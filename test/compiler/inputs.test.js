// What may go into a widget: no server file or secret, nothing in another encoding, nothing too large.
import { renameSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { serverSource } from "../support/apps.js";
import { mcpAppBin, run } from "../support/process.js";
import { createProject } from "../support/project.js";
import { compiledProject, inModule, PNG } from "./support.js";

const imports = (path, more = "") => inModule(`import value from "${path}"${more}; window.result = value;`);
const latin1 = (text) => Buffer.from(text, "latin1");
const SERVER = /cannot import .*: it is server code/;
const SECRETS = /cannot import .*: it holds secrets[\s\S]*PUBLIC_/;
const ENCODING = /is not UTF-8 text\. Save it with the encoding UTF-8/;
const SIZE = /is over the 20 MB/;

const REFUSED = {
  code: [imports("../src/keys.ts"), SERVER],
  "real-path": [imports("../backend/keys.ts"), SERVER],
  alias: [imports("@server/keys.ts"), SERVER],
  text: [imports("../src/prompt.txt"), SERVER],
  raw: [imports("../src/prompt.txt?raw"), SERVER],
  url: [imports("../backend/keys.ts?url"), SERVER],
  glob: [inModule(`import(\`../backend/\${location.hash}.txt\`);`), SERVER],
  "link-in": [imports("./_link.txt"), SERVER],
  "link-out": [imports("../src/linked.ts"), SERVER],
  "link-in-shared": [imports("../src/shared/link.txt"), SERVER],
  "image-tag": ['<img src="../src/scan.png">', SERVER],
  "style-attribute": ['<p style="background: url(/src/scan.png)">', SERVER],
  "css-url": ["<style>p { background: url(../backend/scan.png) }</style>", SERVER],
  "sheet-tag": ['<link rel="stylesheet" href="../src/mail.css">', SERVER],
  "plugin-namespace": [imports("file-text:backend/prompt.txt"), SERVER],
  "env-text": [imports("../.env", ' with { type: "text" }'), SECRETS],
  "env-raw": [imports("../.env.production?raw"), SECRETS],
  "env-script": ['<script src="../.env"></script>', SECRETS],
  "env-sheet": ['<link rel="stylesheet" href="/.env">', SECRETS],
  "env-link": ['<img src="_env.png">', SECRETS],
  "latin-script": [imports("./_latin.ts"), ENCODING],
  "latin-json": [imports("./_latin.json"), ENCODING],
  "latin-raw": [imports("./_latin.md?raw"), ENCODING],
  "latin-sheet": ['<link rel="stylesheet" href="_latin.css">', ENCODING],
  "utf16-sheet": ['<style>@import "./_utf16.css";</style>', ENCODING],
  "huge-import": [imports("./_huge.txt"), SIZE],
  "huge-raw": [imports("./_huge.txt?raw"), SIZE],
  "huge-css-url": ["<style>p { background: url(_huge.txt) }</style>", SIZE],
};

describe("with src a link to another folder", () => {
  const app = compiledProject({
    ...Object.fromEntries(Object.entries(REFUSED).map(([name, [source]]) => [`widgets/${name}.html`, source])),
    "mcp-app.config.js": `import { readFileSync } from "node:fs";
      export default { plugins: [{ name: "file-text", setup(build) {
        build.onResolve({ filter: /^file-text:/ }, ({ path }) => ({ path: path.slice(10), namespace: "file-text" }));
        build.onLoad({ filter: /./, namespace: "file-text" }, ({ path }) =>
          ({ contents: readFileSync(import.meta.dirname + "/" + path), loader: "text" }));
      } }] };`,
    "tsconfig.json": '{ "compilerOptions": { "paths": { "@server/*": ["./src/*"] } } }',
    ".env": 'KEY="hunter2"',
    ".env.production": "KEY=hunter2",
    "src/keys.ts": 'export default "hunter2";',
    "src/prompt.txt": "hunter2",
    "src/scan.png": PNG,
    "src/mail.css": "p { color: red }",
    "vault/linked.ts": 'export default "hunter2";',
    "widgets/_latin.ts": latin1('export default "café";'),
    "widgets/_latin.json": latin1('"café"'),
    "widgets/_latin.md": latin1("café"),
    "widgets/_latin.css": latin1('p::after { content: "café" }'),
    "widgets/_utf16.css": Buffer.from("\ufeffp { color: red }", "utf16le"),
    "widgets/_huge.txt": Buffer.alloc(20_000_001),
    "src/shared/index.ts": 'export { default as note } from "./note.txt";',
    "src/shared/note.txt": "shared",
    "lib/sum.ts": "export default 3;",
    "widgets/shares.html": inModule(`import { note } from "../src/shared"; import sum from "../lib/sum.ts";
      window.result = [note, sum];`),
  });
  const { path } = app.project;
  renameSync(path("src"), path("backend"));
  symlinkSync(path("backend"), path("src"), "junction");
  symlinkSync(path("src/prompt.txt"), path("widgets/_link.txt"));
  symlinkSync(path("src/prompt.txt"), path("src/shared/link.txt"));
  symlinkSync(path("vault/linked.ts"), path("src/linked.ts"));
  symlinkSync(path(".env"), path("widgets/_env.png"));
  symlinkSync(path(".env"), path("widgets/env-page.html"));

  test.each([...Object.entries(REFUSED), ["env-page", ["", SECRETS]]])("%s is refused", async (name, [, expected]) => {
    const { message } = await app.html(name).catch((error) => error);
    expect(message).toMatch(expected);
    expect(message).not.toContain("hunter2");
  });

  test("shared files, and those outside the server's folder, go in", async () => {
    expect(await app.run("shares")).toEqual({ result: ["shared", 3], problems: [] });
  });
});

test("a build refuses server code that is not UTF-8", async () => {
  const { root } = createProject({
    "src/server.ts": `import "./names.ts";\n${serverSource("")}`,
    "src/names.ts": latin1('console.error("café");'),
  });
  const { code, output } = await run(process.execPath, [mcpAppBin, "build"], { cwd: root });
  expect(output).toMatch(/names\.ts is not UTF-8 text/);
  expect(code).toBe(1);
});
