import { describe, expect, test } from "vitest";
import { newPage } from "../support/browser.js";
import { RUNTIMES, resultWith, widgetRunning } from "./support.js";

/** The strict host shows one widget a page. This one shows many, as a chat does, and only greets them. */
function mountInPage([html, name, result]) {
  const frame = Object.assign(document.createElement("iframe"), { name, srcdoc: html });
  addEventListener("message", ({ source, data: { id, method } }) => {
    if (source !== frame.contentWindow) return;
    const send = (message) => source.postMessage({ jsonrpc: "2.0", ...message }, "*");
    const hostInfo = { name: "chat", version: "1" };
    const greeting = { protocolVersion: "2026-01-26", hostInfo, hostCapabilities: {}, hostContext: {} };
    if (method === "ui/initialize") send({ id, result: greeting });
    if (method === "ui/notifications/initialized") send({ method: "ui/notifications/tool-result", params: result });
  });
  document.body.append(frame);
}

async function openChat(page, html) {
  await page.route("**/*", (route) => route.fulfill({ contentType: "text/html", body: "<body>" }));
  await page.goto("http://127.0.0.1/chat");
  const field = (key) => page.evaluate((key) => Array.from(window, (frame) => frame.widget?.state[key]), key);
  return {
    page,
    superseded: () => field("superseded"),
    async mount(result, name = "picker") {
      await page.evaluate(mountInPage, [html, name, result]);
      await expect.poll(async () => (await field("status")).at(-1)).toMatch(/ready|error/);
    },
  };
}

const createdAt = (time) => resultWith({ n: 1 }, { _meta: { createdAt: time } });

describe.each(RUNTIMES)("$name", async ({ entry }) => {
  const html = await widgetRunning(`
  import { connectWidget } from "${entry}";
  window.widget = connectWidget({ exclusive: window.name, about: ({ order }) => order });`);

  test("only the newest copy stays live, in whatever order they mount", async () => {
    const chat = await openChat(await newPage(), html);
    await chat.mount(createdAt(2));
    await chat.mount(createdAt(9), "other");
    await chat.mount({ isError: true, content: [], _meta: { createdAt: 9 } });
    await chat.mount(createdAt(1));
    await expect.poll(chat.superseded).toEqual([false, false, false, true]);
    await chat.mount(createdAt(3));
    await expect.poll(chat.superseded).toEqual([true, false, false, true, false]);
    const refusal = await chat.page.evaluate(() => window[0].widget.sendMessage("Hi").catch((error) => error.message));
    expect(refusal).toBe("A newer copy of this widget is open.");
  });

  test("with `about`, only a copy about the same thing supersedes another", async () => {
    const chat = await openChat(await newPage(), html);
    for (const order of ["A", "B", "C", "B"]) await chat.mount(resultWith({ order }));
    await expect.poll(chat.superseded).toEqual([false, true, false, false]);
  });

  test("without the server's time the last to mount wins, and another tab is left alone", async () => {
    const context = await (await newPage()).context().browser().newContext();
    const [chat, otherTab] = [
      await openChat(await context.newPage(), html),
      await openChat(await context.newPage(), html),
    ];
    await otherTab.mount(resultWith({ n: 1 }));
    await chat.mount(resultWith({ n: 1 }));
    await chat.mount(resultWith({ n: 1 }));
    await expect.poll(chat.superseded).toEqual([true, false]);
    expect(await otherTab.superseded()).toEqual([false]);
  });
});
