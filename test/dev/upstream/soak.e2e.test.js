import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { callText, readWidget, widgetSource } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { devApp, isRunning, processTree, versioned } from "../support.js";

/** For a longer run: SOAK_SAVES=1000 npx vitest run test/dev/upstream/soak.e2e.test.js */
const SAVES = Number(process.env.SOAK_SAVES ?? 60);
const SEED = Number(process.env.SOAK_SEED ?? 3);
/** Below this, dev's heap is still growing to its working size. */
const SAVES_TO_JUDGE_MEMORY = 500;

/** Each answer holds the number of the save that each of its four files came from. */
const server = (number) =>
  versioned(number, {
    top: `import { appendFileSync, readFileSync } from "node:fs";
      import imported from "../imported.json";
      const read = readFileSync(new URL("../read.txt", import.meta.url), "utf8");`,
    tools: `{ name: "state", inputSchema: z.object({ id: z.number() }), async handler({ id }) {
      appendFileSync("calls.log", id + "\\n");
      await new Promise((resolve) => setTimeout(resolve, id % 40));
      return text(JSON.stringify({ id, code: ${number}, env: +process.env.SAVE, imported: imported.save, read: +read }));
    } }`,
  });

const SERVER_FILES = {
  code: (number) => ["src/server.ts", server(number)],
  env: (number) => [".env", `SAVE=${number}`],
  imported: (number) => ["imported.json", `{ "save": ${number} }`],
  read: (number) => ["read.txt", `${number}`],
};
const widget = (number) => ["widgets/a.html", widgetSource(`<p>save ${number}</p>`, `console.log(${number});`)];

const save = fc.record({
  kind: fc.constantFrom("code", "code", "env", "imported", "read", "widget"),
  byRename: fc.boolean(),
  gapMs: fc.constantFrom(0, 5, 30, 100, 200),
});
const burst = fc.array(save, { minLength: 2, maxLength: 6 });
const round = fc.record({
  saves: fc.oneof(
    fc.tuple(save),
    fc.tuple(save),
    burst,
    burst.map((saves) => saves.map((each) => ({ ...each, kind: saves[0].kind }))),
  ),
  mishap: fc.constantFrom(...Array(8).fill(undefined), "syntax", "throw", "widget", "newWidget"),
});

test(`${SAVES} mixed saves under constant calls fail no call, give no stale answer and leave no process`, {
  timeout: 60_000 + SAVES * 3000,
}, async () => {
  const files = [...Object.values(SERVER_FILES), widget].map((file) => file(0));
  const { project, dev, client } = await devApp(Object.fromEntries(files));
  /** The saves made so far. A call that starts now must see these, or later ones. */
  let expected = { code: 0, env: 0, imported: 0, read: 0 };
  const problems = [];
  let calls = 0;

  async function call(caller) {
    const [id, least] = [calls++, expected];
    const answer = await callText(caller, "state", { id }).catch(String);
    const state = answer.startsWith("{") ? JSON.parse(answer) : {};
    if (state.id !== id) problems.push(`Call ${id} failed: ${answer}`);
    else if (Object.keys(least).some((kind) => !(state[kind] >= least[kind])))
      problems.push(`Stale: ${answer}, after ${JSON.stringify(least)}`);
  }

  let isSaving = true;
  const callers = ["modern", "legacy", "v1"].map(async (kind) => {
    const caller = await connect(dev.url, { kind });
    while (isSaving) await call(caller);
  });

  let saves = 0;
  async function saveOne({ kind, byRename }) {
    const number = ++saves;
    (byRename ? project.writeByRename : project.write)(...(SERVER_FILES[kind] ?? widget)(number));
    if (kind === "widget") expect((await readWidget(client, "a")).text).toContain(`save ${number}`);
    else expected = { ...expected, [kind]: number };
  }

  async function breakAndFix(file, source, kind) {
    project.write(file, source);
    await call(client);
    await saveOne({ kind });
  }
  const mishaps = {
    syntax: () => breakAndFix("src/server.ts", "const = ;", "code"),
    throw: () => breakAndFix("src/server.ts", `throw new Error("${saves}");`, "code"),
    widget: () => breakAndFix("widgets/a.html", "<script>const = ;</script>", "widget"),
    newWidget: () => project.write(`widgets/extra-${saves % 3}.html`, `<p>${saves}</p>`),
  };

  const pids = new Set();
  const memory = [];
  for (const [index, { saves: planned, mishap }] of fc.sample(round, { seed: SEED, numRuns: SAVES }).entries()) {
    if (saves >= SAVES || problems.length > 0) break;
    for (const each of planned) {
      // The pace of the saves is what is being varied.
      await delay(each.gapMs);
      await saveOne(each);
    }
    await call(client);
    await mishaps[mishap]?.();
    await call(client);
    if (index % 5 > 0) continue;
    const tree = processTree(dev.child.pid);
    for (const { pid } of tree) pids.add(pid);
    memory.push(Math.round(tree[0].kilobytes / 1024));
  }
  isSaving = false;
  await Promise.all(callers);
  console.log(`${saves} saves, ${calls} calls. Dev's memory in MB: ${memory}`);

  expect(problems.slice(0, 5), dev.output.replace(/.* call state ok.*\n/g, "").slice(-3000)).toEqual([]);
  const ran = readFileSync(project.path("calls.log"), "utf8").trim().split("\n").map(Number);
  expect(ran.sort((a, b) => a - b)).toEqual(Array.from({ length: calls }, (_, id) => id));
  // Dev, esbuild, the worker and a spare, each worker with its watchdog.
  await expect.poll(() => processTree(dev.child.pid).length).toBeLessThanOrEqual(6);
  const lowestInFifth = (n) => Math.min(...memory.slice((memory.length * (n - 1)) / 5, (memory.length * n) / 5));
  if (SAVES >= SAVES_TO_JUDGE_MEMORY) expect(lowestInFifth(5)).toBeLessThan(lowestInFifth(3) * 1.25);
  await dev.stop();
  await expect.poll(() => [...pids].filter(isRunning)).toEqual([]);
});
