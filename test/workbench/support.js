import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, onTestFinished } from "vitest";
import { serveFixture } from "../host/fixture.js";
import { newPage } from "../support/browser.js";
import { deadlinesEnv, setPageDeadlines } from "../support/deadlines.js";
import { mcpAppBin, start } from "../support/process.js";
import { scratchFolder } from "../support/project.js";

/** For `startInspect`, where a test changes or stops a server on HTTP. */
export const QUICK_HEARTBEAT = { env: deadlinesEnv({ serverHeartbeat: 500 }) };

/** `mcp-app inspect`, in a folder of its own unless one is given. */
export async function startInspect(args, { cwd = scratchFolder(), port = 0, env } = {}) {
  const started = start(process.execPath, [mcpAppBin, "inspect", "--no-open", "--port", String(port), ...args], {
    cwd,
    env,
  });
  const [, origin] = await started.waitFor(/Workbench +(http:\/\/[\d.]+:\d+)/);
  return Object.assign(started, { origin, cwd });
}

/** The workbench on a fixture server with these tools. */
export async function inspectFixture(tools, options) {
  const fixture = await serveFixture(tools);
  return Object.assign(await startInspect([fixture.url], options), { fixture });
}

/** Opens the workbench. The test fails if the page itself throws, or asks anything of another machine. */
export async function openWorkbench(origin, query = "", { deadlines, ...options } = {}) {
  const page = await newPage({
    viewport: { width: 1440, height: 900 },
    locale: "en-US",
    timezoneId: "UTC",
    ...options,
  });
  const mishaps = [];
  page.on("pageerror", ({ stack }) => stack?.includes("/__workbench/") && mishaps.push(stack));
  page.on(
    "request",
    (request) => /^https?:\/\/(?!127\.0\.0\.1|localhost)/.test(request.url()) && mishaps.push(request.url()),
  );
  onTestFinished(async () => {
    await page.close();
    expect(mishaps).toEqual([]);
  });
  if (deadlines) await setPageDeadlines(page, deadlines);
  await page.goto(`${origin}/${query}`);
  const turn = (index = -1) => page.getByRole("article").nth(index);
  const form = page.getByRole("form", { name: "Call" });
  return {
    page,
    form,
    turn,
    /** The widget of a turn, once it is shown. */
    widget: (index) => turn(index).locator("iframe:not([inert])").last().contentFrame().frameLocator("iframe"),
    pick: (name) =>
      page
        .getByRole("listitem")
        .getByRole("button", { name: new RegExp(`^${name}( |$)`) })
        .click(),
    run: () => form.getByRole("button", { name: "Run", exact: true }).click(),
    async panel(name) {
      await page.getByRole("tab", { name }).click();
      return page.getByRole("tabpanel");
    },
  };
}

/** Runs a function in a widget, once that has connected. */
export async function inWidget(widget, action, argument) {
  const body = await widget.locator("html[data-theme]").elementHandle();
  return (await body.ownerFrame()).evaluate(action, argument);
}

/** Polls, because Playwright's own wait fails when the frame that it looks at is replaced. */
export async function shows(scope, text) {
  await expect.poll(() => scope.getByText(text).first().isVisible(), { message: `Waited for ${text}` }).toBe(true);
}

/** What axe finds in the workbench's own page, apart from the widgets. */
export async function accessibilityViolations(page) {
  if (!(await page.evaluate(() => "axe" in window)))
    await page.evaluate(readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8"));
  // Describing each element that passes, and sending that back, would take longer than the audit.
  const violations = await page.evaluate(
    async () => (await axe.run({ iframes: false, resultTypes: ["violations"] })).violations,
  );
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
  );
}
