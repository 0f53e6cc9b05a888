import { acceptedContent, inputRequired } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";
import { z } from "zod";
import { text, widget } from "../fixture.js";
import { hostFor, received, rules } from "../support.js";

const ran = [];
const aborted = [];
const open = hostFor({
  echo: {
    html: widget(),
    inputSchema: z.object({ say: z.string().default("hello") }),
    run: ({ say }) => {
      ran.push(say);
      return text(say, { structuredContent: { say } });
    },
  },
  plain: {},
  secret: { visibility: ["model"], run: () => ran.push("secret") && text("no") },
  steps: {
    visibility: ["app"],
    async run({ mcpReq }) {
      const { progressToken } = mcpReq._meta;
      await mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress: 1, total: 2 } });
      return text("done");
    },
  },
  hang: {
    html: widget(),
    run: ({ mcpReq }) => {
      ran.push("hang");
      return new Promise(() => mcpReq.signal.addEventListener("abort", () => aborted.push("hang")));
    },
  },
  ask: {
    html: widget(),
    run({ mcpReq }) {
      if (mcpReq.inputResponses) return text(acceptedContent(mcpReq.inputResponses, "who")?.name ?? "Declined");
      const requestedSchema = { type: "object", properties: { name: { type: "string" } } };
      return inputRequired({ inputRequests: { who: inputRequired.elicit({ message: "Who?", requestedSchema }) } });
    },
  },
  inline_only: { html: widget({ capabilities: { availableDisplayModes: ["inline"] } }) },
  prefers_full: { html: widget(), ui: { preferredDisplayMode: "fullscreen" } },
  provider: {
    html: widget({
      capabilities: { tools: { listChanged: true } },
      before: `app.registerTool("selection", {}, () => ({ content: [{ type: "text", text: "row 3" }] }));
        app.onteardown = async () => { await app.setViewState({ saved: "at teardown" }); return {}; };`,
    }),
  },
});

test("a widget gets its input, then its result, and shows no problem", async () => {
  const say = crypto.randomUUID();
  const view = await open("echo", { arguments: { say } });
  expect(await view.frame.textContent("#out")).toBe(say);
  expect(await received(view.frame)).toMatchObject([
    { type: "toolinput", params: { arguments: { say } } },
    { type: "toolresult", params: { structuredContent: { say } } },
  ]);
  expect(view).toMatchObject({ phase: "connected", running: false, problems: [], console: [] });
  expect((await view.element.boundingBox()).height).toBe(view.height);
});

test("a tool without a widget returns a result and no frame; an unknown tool or setting is refused", async () => {
  const view = await open("plain");
  expect(view).toMatchObject({ phase: "none", result: text("plain ran") });
  expect(() => view.frame).toThrow("plain shows no widget");
  await expect(open("nope")).rejects.toThrow(/no tool "nope".*echo/);
  await expect(open("echo", { device: "watch" })).rejects.toThrow('no device "watch". Choose from: phone');
  await expect(open("echo", { timeZone: "Mars" })).rejects.toThrow("not a time zone");
});

test("a fixed result replaces the call", async () => {
  const view = await open("echo", { arguments: { say: "never run" }, result: text("Fixed") });
  expect(await view.frame.textContent("#out")).toBe("Fixed");
  expect(ran).not.toContain("never run");
});

test("the context is complete, and a change sends only what changed", async () => {
  const view = await open("echo", { device: "phone", locale: "de-DE", timeZone: "Asia/Tokyo" });
  const context = await view.frame.evaluate(() => app.getHostContext());
  expect(Object.keys(context.styles.variables)).toHaveLength(76);
  expect(context).toMatchObject({
    theme: "light",
    locale: "de-DE",
    timeZone: "Asia/Tokyo",
    platform: "mobile",
    deviceCapabilities: { touch: true, hover: false },
    safeAreaInsets: { top: 47, bottom: 34 },
    containerDimensions: { width: 390 },
    toolInfo: { tool: { name: "echo" } },
  });
  await view.setContext({ theme: "dark" });
  const { params } = await view.frame.evaluate(() => seen.at(-1));
  expect(Object.keys(params).sort()).toEqual(["styles", "theme"]);
  expect(await view.frame.parentFrame().evaluate(() => document.documentElement.style.colorScheme)).toBe("dark");
});

test("messages, context, links, downloads, logs and view state are recorded", async () => {
  const view = await open("echo");
  await view.frame.evaluate(async () => {
    await app.sendMessage({ role: "user", content: [{ type: "text", text: "Hi" }] });
    await app.updateModelContext({ content: [{ type: "text", text: "Row 2" }], structuredContent: { row: 2 } });
    await app.openLink({ url: "https://example.com/a" });
    const resource = { uri: "file:///../my%20list%3F.csv", text: "a,b" };
    await app.downloadFile({ contents: [{ type: "resource", resource }] });
    await app.sendLog({ level: "info", data: "logged" });
    await app.setViewState({ tab: 2 });
    console.warn("careful", { n: 1 });
  });
  await view.settled();
  expect(view).toMatchObject({
    messages: [{ text: "Hi" }],
    contextUpdates: [{ text: "Row 2", structuredContent: { row: 2 } }],
    links: ["https://example.com/a"],
    downloads: [{ name: "my list_.csv" }],
    console: [{ text: "logged" }, { level: "warn", text: 'careful {"n":1}' }],
    viewState: { tab: 2 },
    problems: [],
  });
  await view.remount();
  expect(await view.frame.evaluate(() => app.getHostContext().viewState)).toEqual({ tab: 2 });
  expect(await view.frame.textContent("#out")).toBe("hello");
});

test("a widget calls tools with progress and reads resources, but not a model-only tool", async () => {
  const view = await open("echo");
  const outcome = await view.frame.evaluate(async () => {
    const progress = [];
    await app.callServerTool({ name: "steps" }, { onprogress: (step) => progress.push(step) });
    const { resources } = await app.listServerResources();
    const { contents } = await app.readServerResource({ uri: resources[0].uri });
    const refusal = await app.callServerTool({ name: "secret" }).catch((error) => error.message);
    return { progress, uri: contents[0].uri, refusal };
  });
  expect(outcome).toMatchObject({ progress: [{ progress: 1, total: 2 }], uri: "ui://fixture/echo.html" });
  expect(outcome.refusal).toContain("only the model may call");
  await view.settled();
  expect(view.calls).toMatchObject([{ name: "steps", result: text("done") }, { name: "secret" }]);
  expect(rules(view)).toEqual(["refused-tool"]);
  expect(ran).not.toContain("secret");
});

test("streamed input grows before the whole arrives", async () => {
  const view = await open("echo", { arguments: { say: "streamed" }, playback: "stream" });
  const events = await received(view.frame);
  expect(events.slice(-2).map(({ type }) => type)).toEqual(["toolinput", "toolresult"]);
  expect(events.slice(0, 3).map(({ params }) => params.arguments)).toEqual([{}, { say: "s" }, { say: "st" }]);
});

test("a played cancellation runs no tool, and a real one reaches the server", async () => {
  const played = await open("echo", { arguments: { say: "unsaid" }, playback: "cancel" });
  expect((await received(played.frame)).at(-1).type).toBe("toolcancelled");
  expect(ran).not.toContain("unsaid");

  const view = await open("hang", { settle: false });
  await expect.poll(() => ran).toContain("hang");
  await view.cancel();
  expect(view.cancelled).toBe(true);
  expect((await received(view.frame)).map(({ type }) => type)).toEqual(["toolinput", "toolcancelled"]);
  await expect.poll(() => aborted).toEqual(["hang"]);
});

test("a call that never ends times out", async () => {
  await expect(open("hang", { timeout: 5000 })).rejects.toThrow("the call has not ended");
});

test("the server's question is answered, or declined when no one is there", async () => {
  const view = await open("ask", {
    onElicit: ({ message }) => ({ action: "accept", content: { name: `${message} Me` } }),
  });
  expect(await view.frame.textContent("#out")).toBe("Who? Me");
  expect((await open("ask")).result).toMatchObject(text("Declined"));
});

test("display modes stay within what host and widget declare", async () => {
  const request = (view, mode) => view.frame.evaluate((wanted) => app.requestDisplayMode({ mode: wanted }), mode);
  const view = await open("echo");
  expect(await request(view, "fullscreen")).toEqual({ mode: "fullscreen" });
  expect(await view.frame.evaluate(() => app.getHostContext().containerDimensions)).toEqual({
    width: 1280,
    height: 800,
  });
  expect(await request(await open("inline_only"), "fullscreen")).toEqual({ mode: "inline" });
  expect(await request(await open("echo", { host: "claude" }), "pip")).toEqual({ mode: "inline" });
  expect((await open("prefers_full")).displayMode).toBe("fullscreen");
  expect((await open("prefers_full", { host: "vscode" })).displayMode).toBe("inline");
});

test("a widget's own tools can be called, and its teardown is awaited", async () => {
  const view = await open("provider");
  expect(view.appTools).toMatchObject([{ name: "selection" }]);
  expect(await view.callAppTool("selection")).toMatchObject(text("row 3"));
  await view.teardown();
  expect(view).toMatchObject({ phase: "closed", viewState: { saved: "at teardown" }, appTools: [] });
  expect(view.page.frames()).toHaveLength(1);
});

test("a widget can ask to be closed", async () => {
  const view = await open("echo");
  await view.frame.evaluate(() => void app.requestTeardown());
  await expect.poll(() => view.phase).toBe("closed");
  expect(view.problems).toEqual([]);
});
