import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { RestartLoops } from "../../../src/dev/watch/restart-loops.ts";

vi.mock("node:timers/promises", () => ({ setTimeout: (ms) => new Promise((resolve) => setTimeout(resolve, ms)) }));
beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** A server whose start takes `startMs`. As in dev, a restart that is asked for during a start follows it. */
function simulate(startMs, writesAtStart) {
  const server = { onDisk: 0, serving: 0, starts: 0, loops: [], writesAtStart };
  let running;
  let isWanted = false;
  const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  async function run() {
    while (isWanted) {
      isWanted = false;
      server.starts++;
      server.serving = server.onDisk;
      await wait(startMs / 2);
      if (server.writesAtStart) loops.onChange(["state.json"]);
      await wait(startMs / 2);
      loops.onStarted();
    }
    running = undefined;
  }
  const loops = new RestartLoops({
    isStarting: () => running !== undefined,
    started: () => running,
    restart() {
      isWanted = true;
      running ??= run();
    },
    onLoop: (path) => server.loops.push(path),
  });
  server.save = (path = "state.json") => {
    server.onDisk++;
    loops.onChange([path]);
  };
  return server;
}

test("saves at any steady pace are never taken for a loop, however slow the start", async () => {
  const ms = fc.integer({ min: 2, max: 5000 });
  const property = fc.asyncProperty(ms, ms, fc.integer({ min: 1, max: 30 }), async (startMs, gapMs, saves) => {
    const server = simulate(startMs, false);
    for (let save = 0; save < saves; save++) {
      server.save();
      await vi.advanceTimersByTimeAsync(gapMs);
    }
    await vi.runAllTimersAsync();
    expect(server).toMatchObject({ serving: saves, loops: [] });
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("a real loop ends with one report, and later saves of its file still restart", async () => {
  const server = simulate(300, true);
  server.save("server.py");
  await vi.runAllTimersAsync();
  expect(server).toMatchObject({ starts: 6, loops: ["state.json"] });
  server.save("server.py");
  await vi.runAllTimersAsync();
  expect(server).toMatchObject({ starts: 7, serving: 2, loops: ["state.json"] });
  server.writesAtStart = false;
  server.save();
  await vi.runAllTimersAsync();
  expect(server).toMatchObject({ starts: 8, serving: 3 });
});
