import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { callText } from "../../support/apps.js";
import { deadlinesEnv } from "../../support/deadlines.js";
import { mcpApp } from "../../support/process.js";
import { createProject } from "../../support/project.js";
import { devApp, versioned } from "../support.js";

const FS = 'import fs from "node:fs"; import { readFile, rename, writeFile } from "node:fs/promises";';

test("every save of imported data, of .env and of a file that the server has read takes effect, and the app's own writes cause no loop", async () => {
  const top = `${FS} import prices from "../prices.json";
    const stock = await readFile(new URL("../.data/stock.txt", import.meta.url), "utf8");
    fs.writeFileSync("notes.txt", fs.readFileSync("notes.txt", "utf8") + "!");
    fs.writeFileSync("prices.json", JSON.stringify(prices));`;
  const tools = `{ name: "later", handler: () => text((globalThis.later ??= fs.readFileSync("later.txt", "utf8"))) },
    { name: "store", async handler() {
      for (let note = 0; note < 20; note++) {
        await writeFile("notes.new", "a" + note);
        await rename("notes.new", "notes.txt");
        await new Promise((resolve) => fs.writeFile("notes.txt", "b" + note, resolve));
      }
      return text(process.pid);
    } },
    { name: "raise", handler: async () => text(await writeFile("prices.json", JSON.stringify({ tea: ++prices.tea }))) }`;
  const { project, client, dev } = await devApp({
    "src/server.ts": versioned("[prices.tea, process.env.WORD, stock]", { top, tools }),
    "prices.json": '{ "tea": 0 }',
    ".env": "WORD=0",
    ".data/stock.txt": "0",
    "notes.txt": "",
    "later.txt": "0",
  });
  expect(await callText(client, "version")).toBe("0,0,0");
  for (const number of [1, 2, 3, 4]) {
    project.write("prices.json", `{ "tea": ${number} }`);
    if (number % 2 === 0) project.write(".env", `WORD=${number}`);
    expect(await callText(client, "version")).toBe(`${number},${number - (number % 2)},0`);
  }
  project.write(".data/stock.txt", "1");
  expect(await callText(client, "version")).toBe("4,4,1");

  for (const number of ["0", "1"]) {
    expect(await callText(client, "later")).toBe(number);
    project.write("later.txt", String(Number(number) + 1));
  }
  expect(await callText(client, "later")).toBe("2");

  const pid = await callText(client, "store");
  expect(await callText(client, "pid")).toBe(pid);
  expect(dev.output).not.toContain("notes.txt changed");
  project.write("notes.txt", "by hand");
  await dev.waitFor(/notes\.txt changed\. Nothing reloads, as the server writes it too/);
  expect(await callText(client, "pid")).toBe(pid);
  expect(readFileSync(project.path("notes.txt"), "utf8")).toBe("by hand");

  // What the app has stored in a file that it imports survives a rollback.
  await callText(client, "raise");
  await expect.poll(() => callText(client, "pid")).not.toBe(pid);
  const source = readFileSync(project.path("src/server.ts"), "utf8");
  project.write("src/server.ts", 'throw new Error("Oh no");');
  expect(await callText(client, "version")).toBe("5,4,1");
  project.write("src/server.ts", source);

  project.write("mcp-app.config.ts", "export default {");
  await dev.waitFor(/config error/);
  project.write("prices.json", '{ "tea": 6 }');
  expect(await callText(client, "version")).toBe("6,4,1");
});

test("a new or removed file takes effect where the server looked at start-up, or where an import now leads", async () => {
  const top = `${FS} import word from "./word"; const posts = fs.readdirSync("posts").join("+"), hasFlag = fs.existsSync("flag");`;
  const tools = '{ name: "post", handler: () => text(fs.writeFileSync("posts/own", "")) }';
  const { project, client } = await devApp({
    "src/server.ts": versioned("[word, posts, hasFlag]", { top, tools }),
    "src/word/index.js": 'export default "old";',
    "posts/a": "a",
  });
  const version = () => callText(client, "version");
  expect(await version()).toBe("old,a,false");
  project.write("src/word.ts", 'export default "new";');
  expect(await version()).toBe("new,a,false");
  project.write("posts/b", "b");
  expect(await version()).toBe("new,a+b,false");
  project.write("flag", "on");
  expect(await version()).toBe("new,a+b,true");
  project.remove("posts/a");
  await expect.poll(version).toBe("new,b,true");

  const pid = await callText(client, "pid");
  await callText(client, "post");
  project.write("posts/b", "never read");
  expect(await callText(client, "pid")).toBe(pid);
});

test("a call waits for a config that is slow to load", async () => {
  const { project, client } = await devApp(
    { "src/server.ts": versioned("1"), "src/other.ts": versioned("2"), "mcp-app.config.ts": "export default {};" },
    { env: deadlinesEnv({ widgetsSettle: 1 }) },
  );
  expect(await callText(client, "version")).toBe("1");
  const slow = "await new Promise((resolve) => setTimeout(resolve, 300));";
  project.write("mcp-app.config.ts", `${slow} export default { entry: "src/other.ts" };`);
  expect(await callText(client, "version")).toBe("2");
});

const READER = {
  "src/server.ts": versioned("1", {
    top: `${FS} import { join } from "node:path";
      fs.readFileSync(new URL("../declared.txt", import.meta.url));
      fs.readFileSync(".env");
      fs.writeFileSync("own.txt", "");
      fs.readFileSync("own.txt");`,
    tools: `{ name: "welcome", annotations: { readOnlyHint: true },
      handler: async () => text(await readFile(join("texts", "welcome.txt"), "utf8")) }`,
  }),
  ".env": "",
  "declared.txt": "",
  "texts/welcome.txt": "Hello",
  "scenarios/welcome.json": '{ "version": 1, "tool": "welcome", "arguments": {} }',
};

test("dev names a file that the server reads and a build leaves out", async () => {
  const { client, dev } = await devApp(READER);
  await callText(client, "welcome");
  await dev.waitFor(/The server reads texts\/welcome\.txt.* include: \["texts\/welcome\.txt"\] \[unshipped-file\]/);
  expect(dev.output.match(/unshipped-file/g)).toHaveLength(1);
});

test("check names it too, unless it is included", async () => {
  const project = createProject(READER);
  const unshipped = async () => {
    const { stdout } = await mcpApp(["check", "--json", "--no-browser"], { cwd: project.root });
    return JSON.parse(stdout).findings.filter(({ rule }) => rule === "unshipped-file");
  };
  expect(await unshipped()).toMatchObject([{ severity: "warning", place: { file: "texts/welcome.txt" } }]);
  project.write("mcp-app.config.ts", 'export default { include: ["texts"] };');
  expect(await unshipped()).toEqual([]);
});
