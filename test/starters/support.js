import { afterAll } from "vitest";
import { createHeadlessHost } from "../../src/host/headless/headless.ts";
import { connect } from "../../src/mcp-client/connection.ts";
import { launchBrowser } from "../../src/support/browser.ts";

let browser;
const opened = [];
afterAll(async () => {
  await Promise.allSettled(opened.map((item) => item.close()));
  await (await browser)?.close();
});

/** The strict host on a running server. */
export async function openHost(url) {
  browser ??= launchBrowser();
  const connection = await connect({ url });
  const host = await createHeadlessHost(connection, await browser);
  opened.push(host, connection);
  return host;
}
