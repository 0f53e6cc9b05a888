import { chromium } from "playwright-core";
import { installed } from "./installed.js";

const LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost";

/** A page in a Chromium of its own that can look up no outside name. */
export async function openChromium(options) {
  const executablePath = installed("Chromium", "/usr/bin/chromium");
  const browser = await chromium.launch({ executablePath, args: [LOOPBACK_ONLY] });
  const page = await browser.newPage({ viewport: { width: 1100, height: 800 }, ...options });
  page.setDefaultTimeout(60_000);
  return { page, close: () => browser.close() };
}

/** The frame with the widget's own document: the host's frame, or in dev the one that the shell shows in it. */
export async function widgetFrame(hostFrame) {
  if ((await hostFrame.locator("script#state").count()) === 0) return hostFrame;
  const nested = await hostFrame.locator("iframe[data-mcp-app-widget]").elementHandle();
  return nested.contentFrame();
}

/** What a user does to a widget. Each step finds the frame afresh, because a save replaces it. */
export function driveWidget(hostFrame) {
  const locate = async (selector) => (await widgetFrame(hostFrame)).locator(selector);
  return {
    evaluate: async (action) => (await widgetFrame(hostFrame)).evaluate(action),
    click: async (selector) => (await locate(selector)).click(),
    type: async (selector, text) => (await locate(selector)).pressSequentially(text),
    async wheel(selector, distance) {
      await (await locate(selector)).hover();
      await hostFrame.page().mouse.wheel(0, distance);
    },
    /** The height that the host gave the widget, and how far down the window it is. */
    async box() {
      const { y, height } = await (await hostFrame.frameElement()).boundingBox();
      return { top: y, height };
    },
  };
}

/** Waits for a frame inside the sandbox frame that `selector` names, as the spec's two-frame hosts make. */
export async function frameInSandbox(page, selector) {
  const element = await page.frameLocator(selector).locator("iframe").elementHandle();
  return element.contentFrame();
}

/** Chromium, as a browser for `startLibraryHost`. */
export async function startChromium() {
  const { page, close } = await openChromium();
  return {
    page,
    close,
    evaluate: (action) => page.evaluate(action),
    async openWidget(url) {
      await page.goto(url);
      return driveWidget(await frameInSandbox(page, "iframe"));
    },
  };
}
