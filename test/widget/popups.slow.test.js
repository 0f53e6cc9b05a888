// The host here does only what the spec asks: it sets the frame to each height that the widget reports.
import { beforeAll, describe, expect, test } from "vitest";
import { newPage } from "../support/browser.js";
import { RUNTIMES, widgetRunning } from "./support.js";

function mountInPage(html) {
  window.heights = [];
  const frame = Object.assign(document.createElement("iframe"), { srcdoc: html, style: "border: 0" });
  addEventListener("message", ({ source, data: { id, method, params } }) => {
    const result = { protocolVersion: "2026-01-26", hostInfo: { name: "a", version: "1" }, hostCapabilities: {} };
    if (method === "ui/initialize")
      source.postMessage({ jsonrpc: "2.0", id, result: { ...result, hostContext: {} } }, "*");
    if (method !== "ui/notifications/size-changed" || params.height === heights.at(-1)) return;
    heights.push(params.height);
    frame.style.height = `${params.height}px`;
  });
  document.body.append(frame);
}

const box = (style, rest = "") => `<div ${rest} style="width: 100px; height: 200px; ${style}"></div>`;
const MENU = box("position: absolute; top: 30px");
const TALL = '<div style="height: 200px">Tall</div>';

let page;
beforeAll(async () => {
  page = await newPage();
});
const heights = () => page.evaluate(() => window.heights);

describe.each(RUNTIMES)("$name", async ({ entry }) => {
  const html = await widgetRunning(
    `import { connectWidget } from "${entry}"; connectWidget();`,
    '<style>body, p { margin: 0 } p { height: 40px } html { overflow: hidden }</style><div id="portal"></div>',
  );

  async function mount() {
    await page.goto("about:blank");
    await page.evaluate(mountInPage, html);
    await expect.poll(heights).toEqual([40]);
    const frame = page.frames()[1];
    return { frame, show: (markup) => frame.evaluate((markup) => portal.setHTMLUnsafe(markup), markup) };
  }

  test.each([
    ["a menu", MENU],
    ["a fixed menu", box("position: fixed; top: 0; transform: translateY(30px)")],
    ["a menu in a shadow root", `<span><template shadowrootmode="open">${MENU}</template></span>`],
    ["a sheet at the bottom", box("position: fixed; bottom: 0")],
    ["a popover", `<div id="popup" popover>${TALL}</div>`, "popup.showPopover()"],
    ["a modal dialog", `<dialog id="popup">${TALL}</dialog>`, "popup.showModal()"],
  ])("the frame grows to show %s, and shrinks when it goes", async (_title, markup, open = "") => {
    const { frame, show } = await mount();
    await show(markup);
    await frame.evaluate(open);
    const isWhole = (element) => {
      const { top, bottom } = element.getBoundingClientRect();
      return top >= 0 && bottom <= innerHeight && element.scrollHeight <= element.clientHeight;
    };
    await expect
      .poll(() => frame.locator("#portal :is(div, dialog)").or(frame.locator("span div")).first().evaluate(isWhole))
      .toBe(true);
    await show("");
    await expect.poll(async () => (await heights()).at(-1)).toBe(40);
    expect(Math.max(...(await heights()))).toBeLessThan(320);
  });

  test("it doesn't grow for what is hidden, clipped or put far away", async () => {
    const { show } = await mount();
    const tall = (style) => box(`position: absolute; top: 0; height: 900px; ${style}`);
    const hidden = ["opacity: 0", "visibility: hidden", "left: -999px", "top: 5000px", "top: -5000px"].map(tall);
    await show(`${hidden.join("")}<div style="position: relative; overflow: hidden">${tall("")}</div>${MENU}`);
    await expect.poll(heights).toEqual([40, 238]);
  });

  test.each([
    ["a closed drawer", "top: 100%", 3],
    ["a box higher than any frame", "top: 0; height: 200vh", 8],
  ])("it gives up on %s", async (_title, style, reports) => {
    const { show } = await mount();
    await show(box(`position: fixed; ${style}`));
    await expect.poll(async () => (await heights()).lastIndexOf(40)).toBe(reports - 1);
  });
});
