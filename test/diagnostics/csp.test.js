import { expect, test } from "vitest";
import { PROFILES } from "../../src/diagnostics/hosts/profiles.ts";
import { droppedEntry } from "../../src/diagnostics/hosts/sandbox.ts";
import { allowsUrl } from "../../src/protocol/csp.ts";
import { launchBrowser } from "../../src/support/browser.ts";

const SOURCES =
  `https://a.test http://a.test wss://a.test ws://a.test HTTPS://A.test https://*.a.test https://a.test:443
  https://a.test:8443 https://a.test:* http://a.test:80 https://a.test/v1/ https://a.test/v1`.split(/\s+/);
const URLS = `https://a.test/ https://b.a.test/ https://c.b.a.test/ https://ba.test/ https://a.test.b.test/
  https://a.test:8443/ https://a.test/v1 https://a.test/v1/x https://a.test/v1x https://a.test/v1?x http://a.test/
  http://a.test:8443/ wss://a.test/ ws://a.test/`.split(/\s+/);

/** Runs in the page. Violations arrive in order, so once the last URL's is in, all are. */
function blockedOf(urls) {
  const last = "https://last.test/";
  const blocked = [];
  return new Promise((resolve) => {
    addEventListener("securitypolicyviolation", ({ blockedURI }) =>
      blockedURI === last ? resolve(blocked) : blocked.push(blockedURI),
    );
    for (const url of [...urls, last]) url.startsWith("ws") ? new WebSocket(url) : fetch(url).catch(() => {});
  });
}

test("a source admits exactly the URLs that Chromium lets through", async () => {
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ offline: true });
    for (const source of SOURCES) {
      await page.goto(`data:text/html,<meta http-equiv="Content-Security-Policy" content="connect-src ${source}">`);
      const blocked = await page.evaluate(blockedOf, URLS);
      const admitted = URLS.filter((url) => allowsUrl(source, new URL(url)));
      expect.soft(admitted, source).toEqual(URLS.filter((url) => !blocked.includes(url)));
    }
  } finally {
    await browser.close();
  }
});

test("a host is blamed for dropping an entry only if that entry would have allowed the URL", () => {
  const csp = { connectDomains: ["http://a.test"], frameDomains: ["https://b.test/embed/"] };
  const dropped = (directive, url) => droppedEntry(csp, PROFILES.claude, directive, url)?.entry;
  expect(dropped("connect-src", "http://a.test/x")).toBe("http://a.test");
  expect(dropped("connect-src", "http://data.test/x")).toBeUndefined();
  expect(dropped("frame-src", "https://b.test")).toBe("https://b.test/embed/");
});
