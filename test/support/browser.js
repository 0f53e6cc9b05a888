import { afterAll } from "vitest";
import { launchBrowser } from "../../src/support/browser.ts";

let browser;
afterAll(async () => (await browser)?.close());

/** A new page in the test file's one browser. */
export async function newPage(options) {
  browser ??= launchBrowser();
  return (await browser).newPage(options);
}
