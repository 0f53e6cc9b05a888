import { McpServer } from "@modelcontextprotocol/server";
import { afterEach, expect, test, vi } from "vitest";
import { inspect } from "../../../src/runtime/mcp/inspect.ts";
import { createRuntime } from "../../../src/runtime/runtime.ts";
import { embeddedWidgets } from "../../../src/runtime/widgets/widget-source.ts";

afterEach(() => vi.useRealTimers().restoreAllMocks());

async function inspectSlowApp(ms) {
  function app() {
    const server = new McpServer({ name: "slow", version: "1" });
    server.registerTool("a", {}, () => ({ content: [] }));
    const tools = [{ name: "a", inputSchema: { type: "object" } }];
    server.server.setRequestHandler("tools/list", () => new Promise((resolve) => setTimeout(resolve, ms, { tools })));
    return server;
  }
  vi.useFakeTimers();
  // Fake timers leave this one on the real clock, where a deadline would never come.
  vi.spyOn(AbortSignal, "timeout").mockImplementation((delay) => {
    const controller = new AbortController();
    setTimeout(() => controller.abort(), delay);
    return controller.signal;
  });
  const inspection = inspect(createRuntime({ app, widgets: embeddedWidgets({}), report() {} }));
  await vi.advanceTimersByTimeAsync(30_000);
  return inspection;
}

test("a slow tools/list is waited for", async () => {
  const { lists, findings } = await inspectSlowApp(3500);
  expect([JSON.parse(lists.tools).map(({ name }) => name), findings]).toEqual([["a"], []]);
});

test("a tools/list that never answers is an error, not an empty list", async () => {
  expect(await inspectSlowApp(60_000)).toMatchObject({
    isToolListKnown: false,
    findings: [{ rule: "unlistable-tools", severity: "error", cause: "tools/list gave no answer in 20 s." }],
  });
});
