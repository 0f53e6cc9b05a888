import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { callText, readWidget, widgetSource } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { devApp, isRunning, processTree, versioned } from "../support.js";

const EDITS = 500;
const COUNTED = {
  top: 'import { appendFileSync } from "node:fs";',
  tools: `{ name: "count", inputSchema: z.object({ id: z.number() }), async handler({ id }) {
    appendFileSync("calls.log", id + "\\n");
    await new Promise((resolve) => setTimeout(resolve, id % 40));
    return text(id);
  } }`,
};

test("500 mixed edits under continuous calls fail no request, leave no process and keep memory flat", {
  timeout: 900_000,
}, async () => {
  const { project, dev, client } = await devApp({
    "src/server.ts": versioned("0", COUNTED),
    "widgets/a.html": widgetSource("<p>edit 0</p>"),
  });
  const failures = [];
  let calls = 0;
  let isEditing = true;
  const callers = ["modern", "legacy", "v1"].map(async (kind) => {
    const caller = await connect(dev.url, { kind });
    while (isEditing) {
      const id = calls++;
      const answer = await callText(caller, "count", { id }).catch(String);
      if (answer !== String(id)) failures.push(answer);
    }
  });

  const edits = {
    async server(round, write) {
      write("src/server.ts", versioned(round, COUNTED));
      expect(await callText(client, "version")).toBe(String(round));
    },
    async widget(round, write) {
      write("widgets/a.html", widgetSource(`<p>edit ${round}</p>`, `console.log(${round});`));
      expect((await readWidget(client, "a")).text).toContain(`edit ${round}`);
    },
    brokenServer: (round, write) => write("src/server.ts", round % 2 ? "const = ;" : `throw new Error("${round}");`),
    brokenWidget: (_, write) => write("widgets/a.html", "<script>const = ;</script>"),
    env: (round, write) => write(".env", `ROUND=${round}`),
    extraWidget: (round, write) => write(`widgets/extra-${round % 3}.html`, `<p>${round}</p>`),
  };
  const kinds = fc.constantFrom("server", "server", "widget", "widget", "widget", "widget", ...Object.keys(edits));
  const seen = new Set();
  const memory = [];
  for (const [round, [kind, byRename]] of fc
    .sample(fc.tuple(kinds, fc.boolean()), { seed: 3, numRuns: EDITS })
    .entries()) {
    await edits[kind](round, byRename ? project.writeByRename : project.write);
    if (round % 10 > 0) continue;
    const tree = processTree(dev.child.pid);
    for (const { pid } of tree) seen.add(pid);
    memory.push(tree[0].kilobytes);
  }
  await edits.server(EDITS, project.write);
  isEditing = false;
  await Promise.all(callers);

  expect(failures).toEqual([]);
  const ran = readFileSync(project.path("calls.log"), "utf8").trim().split("\n").map(Number);
  expect(ran.sort((a, b) => a - b)).toEqual(Array.from({ length: calls }, (_, id) => id));
  // Dev, esbuild, the worker and perhaps a spare, each worker with its watchdog.
  await expect.poll(() => processTree(dev.child.pid).length).toBeLessThanOrEqual(6);
  const lowest = (from, to) => Math.min(...memory.slice(from, to));
  console.log(
    `${calls} calls; dev's memory in MB: ${memory.filter((_, index) => index % 5 === 4).map((size) => Math.round(size / 1024))}`,
  );
  expect(lowest(40, 50)).toBeLessThan(lowest(20, 30) * 1.25);
  await dev.stop();
  await expect.poll(() => [...seen].filter(isRunning)).toEqual([]);
});
