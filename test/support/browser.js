import { afterAll } from "vitest";
import { launchBrowser } from "../../src/support/browser.ts";

let browser;
afterAll(async () => (await browser)?.close());

/** A new page in the test file's one browser. */
export async function newPage(options) {
  browser ??= launchBrowser();
  const page = await (await browser).newPage(options);
  // A deadline for a hang. Playwright's own 30 s is too short for a busy machine.
  page.setDefaultTimeout(60_000);
  return page;
}
