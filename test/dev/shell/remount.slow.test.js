// Where we replace a widget's whole page ourselves: the workbench's remounts, and the preview's reloads.
import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { serverSource } from "../../support/apps.js";
import { newPage } from "../../support/browser.js";
import { startDev } from "../../support/process.js";
import { createProject } from "../../support/project.js";
import { openWorkbench, shows } from "../../workbench/support.js";
import { card, promptFor, unrestoredIn } from "./support.js";

const server = (word) =>
  serverSource(
    `{ name: "show", widget: "card", annotations: { readOnlyHint: true }, handler: () => text("${word}") },
     { name: "order", inputSchema: z.object({ n: z.number() }), handler: ({ n }) => text(appendFileSync("orders.txt", String(n)) ?? "ordered " + n) }`,
    "",
    'import { appendFileSync } from "node:fs";',
  );
const widget = (label, { n = 1, first = "" } = {}) =>
  card(label, {
    body: '<input id="note"><p id="outcome"></p>',
    script: `${first} app.addEventListener("toolresult", async () => (outcome.textContent = (await app.callServerTool({ name: "order", arguments: { n: ${n} } })).content[0].text));`,
  });

const project = createProject({ "src/server.ts": server("first"), "widgets/card.html": widget("one") });
const save = (...source) => project.write("widgets/card.html", widget(...source));
const orders = () => readFileSync(project.path("orders.txt"), "utf8");
let dev;
beforeAll(async () => {
  dev = await startDev(project.root);
});

async function expectKept(frame, heading) {
  await shows(frame, heading);
  await shows(frame, "ordered 1");
  await expect.poll(() => frame.locator("#note").inputValue()).toBe("typed");
  expect(orders()).toBe("1");
}

test("the workbench orders once and keeps the text, through a throw, a server save and a change of host", async () => {
  const { page, widget: shell, turn } = await openWorkbench(dev.origin);
  // Until the page has been clicked, the workbench asks before any write.
  await page.getByRole("tab", { name: "Log" }).click();
  const frame = shell().frameLocator("iframe[data-mcp-app-widget]");
  await frame.locator("#note").fill("typed");
  await expectKept(frame, "one: first");
  async function untilRemounted(act) {
    const old = await turn().locator("iframe").elementHandle();
    await act();
    await expect.poll(() => old.evaluate(({ isConnected }) => isConnected)).toBe(false);
  }

  save("two", { first: "tpyo();" });
  await shell().getByText("never connected").waitFor();
  await untilRemounted(() => project.write("src/server.ts", server("second")));
  await shell().getByText("never connected").waitFor();
  save("three");
  await expectKept(frame, "three: second");

  await untilRemounted(() => page.getByLabel("Host").selectOption("Claude"));
  await expectKept(frame, "three: second");
});

test("so does the preview, through saves of both kinds and a compile error", async () => {
  project.write("orders.txt", "");
  save("four");
  const page = await newPage();
  await page.goto(`${dev.origin}/widget-preview?payload=data`);
  await page.locator("#note").fill("typed");
  await expectKept(page, "four: data");
  save("five");
  await expectKept(page, "five: data");
  await Promise.all([page.waitForEvent("load"), project.write("src/server.ts", server("third"))]);
  await expectKept(page, "five: data");
  save("broken", { first: "const = 1;" });
  await page.getByRole("alert").waitFor();
  await expect.poll(() => unrestoredIn(page)).toEqual(["typed"]);
  save("six");
  await expectKept(page, "six: data");

  save("seven", { n: 2 });
  await promptFor(page, "tools/call order").waitFor();
  expect(orders()).toBe("1");
  await page.getByRole("button", { name: "Run" }).click();
  await shows(page, "ordered 2");
  expect(orders()).toBe("12");
});
