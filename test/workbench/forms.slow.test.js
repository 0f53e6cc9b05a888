import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { acceptedContent, inputRequired } from "@modelcontextprotocol/server";
import { afterAll, beforeAll, expect, test } from "vitest";
import { z } from "zod";
import { text, widget } from "../host/fixture.js";
import { accessibilityViolations, inspectFixture, inWidget, openWorkbench, shows } from "./support.js";

const received = [];
const category = z.object({
  title: z.string(),
  get parent() {
    return category.optional();
  },
});
const requestedSchema = {
  type: "object",
  properties: {
    email: { type: "string", format: "email", title: "Email" },
    plan: {
      type: "string",
      oneOf: [
        { const: "a", title: "Basic" },
        { const: "b", title: "Plus" },
      ],
    },
  },
  required: ["email"],
};

const tools = {
  order: {
    title: "Place an order",
    description: "Orders goods for a customer.",
    html: widget(),
    inputSchema: z.object({
      customer: z.object({
        name: z.string().describe("As on the card."),
        zip: z
          .string()
          .regex(/^\d{5}$/)
          .nullish(),
      }),
      lines: z.array(z.object({ item: z.string(), amount: z.number().min(1).default(1) })),
      speed: z.enum(["slow", "fast"]).default("slow"),
      extras: z.array(z.enum(["wrap", "card"])).optional(),
      gift: z.boolean().optional(),
      category: category.optional(),
      labels: z.record(z.string(), z.number()).optional(),
    }),
    run: (args) => received.push(args) && text("Ordered"),
  },
  greet: {
    html: widget(),
    inputSchema: z.object({ name: z.string() }),
    run: (args) => received.push(args) && text(`Hello ${args.name}, call ${received.length}`),
  },
  sign_up: {
    run: ({ mcpReq }) =>
      mcpReq.inputResponses
        ? text(JSON.stringify(acceptedContent(mcpReq.inputResponses, "form") ?? mcpReq.inputResponses.form.action))
        : inputRequired({
            inputRequests: { form: inputRequired.elicit({ message: "Your details?", requestedSchema }) },
          }),
  },
  pay: {
    inputSchema: z.object({ url: z.string() }),
    run: ({ url }, { mcpReq }) =>
      mcpReq.inputResponses
        ? text(`Answer: ${mcpReq.inputResponses.visit.action}`)
        : inputRequired({ inputRequests: { visit: inputRequired.elicitUrl({ message: "Pay here.", url }) } }),
  },
};

let inspect;
beforeAll(async () => {
  inspect = await inspectFixture(tools);
});
afterAll(() => inspect.fixture.close());

const open = (query, options) => openWorkbench(inspect.origin, query, options);
const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();

test("the form covers nested objects, lists, enums and defaults, and shows errors at their fields", async () => {
  const { form, run, widget, page } = await open("?tool=order");
  const errorOf = (label) =>
    form
      .getByLabel(label, { exact: true })
      .evaluate((field) => document.getElementById(field.getAttribute("aria-describedby")).textContent);
  await press(form, "Add to lines");
  await form.getByLabel("amount").fill("0");
  await form.getByLabel("zip", { exact: true }).fill("12");
  await run();
  expect(await errorOf("name")).toMatch(/Required.*As on the card/s);
  expect(await errorOf("amount")).toContain("less than 1");
  expect(await errorOf("zip")).toContain("pattern");
  expect(await page.getByRole("article").count()).toBe(0);

  await form.getByLabel("name").fill("Ada");
  await form.getByLabel("zip", { exact: true }).clear();
  await form.getByLabel("item").fill("dropped");
  await press(form, "Add to lines");
  await form.getByLabel("item").last().fill("tea");
  await press(form, "Remove lines 1");
  await form.getByLabel("amount").clear();
  await form.getByLabel("amount").pressSequentially("2.05");
  await form.getByLabel("card").check();
  await form.getByLabel("gift").selectOption("false");
  await press(form, "Set category");
  await form.getByLabel("title").fill("Drinks");
  await press(form, "Set labels");
  await press(form, "Add to labels");
  await page.keyboard.type("a\n1");
  await run();
  await shows(widget(), "Ordered");
  expect(received.at(-1)).toEqual({
    customer: { name: "Ada" },
    lines: [{ item: "tea", amount: 2.05 }],
    speed: "slow",
    extras: ["card"],
    gift: false,
    category: { title: "Drinks" },
    labels: { a: 1 },
  });
});

test("JSON and the form edit the same arguments, and wrong ones can be sent on purpose", async () => {
  const { form, run, turn, page } = await open("?tool=greet");
  await form.getByLabel("JSON").check();
  await form.getByLabel("Arguments as JSON").fill('{"name": ');
  await run();
  await shows(form.getByRole("alert"), /JSON/);
  expect(await page.getByRole("article").count()).toBe(0);
  await form.getByLabel("Arguments as JSON").fill('{"name": 5}');
  await run();
  await shows(form.getByRole("alert"), "name: Expected string.");
  await press(form, "Run anyway");
  await shows(turn(), /Failed after/);
  await form.getByLabel("Form").check();
  expect(await form.getByLabel("name").inputValue()).toBe("5");
});

test("a server's question gets a form, which can be accepted, declined or dismissed", async () => {
  const { page, run, turn } = await open("?tool=sign_up");
  const dialog = page.getByRole("dialog");
  await run();
  await dialog.getByLabel("Email").fill("not an address");
  await press(dialog, "Accept");
  await shows(dialog, /format "email"/);
  await dialog.getByLabel("Email").fill("ada@example.com");
  await dialog.getByLabel("plan").selectOption("Plus");
  await press(dialog, "Accept");
  await shows(turn(), '{"email":"ada@example.com","plan":"b"}');
  await run();
  await press(dialog, "Decline");
  await shows(turn(), '"decline"');
  await run();
  await dialog.press("Escape");
  await shows(turn(), '"cancel"');
});

test.each([
  ["https://example.com/pay", 1],
  ["javascript:alert(1)", 0],
])("a request to visit %s shows it as %i link, and is answered", async (url, links) => {
  const { page, form, run, turn } = await open("?tool=pay");
  const dialog = page.getByRole("dialog");
  await form.getByLabel("url").fill(url);
  await run();
  await shows(dialog, url);
  expect(await dialog.getByRole("link").count()).toBe(links);
  await press(dialog, "Accept");
  await shows(turn(), "Answer: accept");
});

test("a call is saved as a scenario, which plays without the tool; a bad file is named", async () => {
  const { page, form, turn, widget, pick } = await open("?tool=greet");
  await form.getByLabel("name").fill("Grace");
  await form.getByLabel("name").press("Enter");
  const greeting = await widget().getByText("Hello Grace").textContent();
  const dialog = page.getByRole("dialog");
  await press(turn(), "Save scenario");
  await dialog.getByLabel("Name").fill("../grace");
  await press(dialog, "Save");
  await shows(dialog, "A scenario's name is");
  await dialog.getByLabel("Name").fill("grace");
  await dialog.getByLabel("Keep this result").check();
  await press(dialog, "Save");
  await dialog.waitFor({ state: "detached" });
  expect(JSON.parse(readFileSync(join(inspect.cwd, "scenarios/grace.json"), "utf8"))).toEqual({
    version: 1,
    tool: "greet",
    arguments: { name: "Grace" },
    result: text(greeting),
  });

  const calls = received.length;
  writeFileSync(join(inspect.cwd, "scenarios/bad.json"), "{");
  await page.reload();
  await shows(page, "scenarios/bad.json can't be read as JSON");
  await pick("grace");
  await shows(widget(), greeting);
  expect(received).toHaveLength(calls);
  await expect.poll(() => page.url()).toContain("scenario=grace");
  await page.reload();
  await shows(widget(), greeting);
  expect(received).toHaveLength(calls);

  await page.goto(`${inspect.origin}/?tool=greet`);
  await expect.poll(() => form.getByLabel("name").inputValue()).toBe("Grace");
  await shows(page, "Run greet to start");
});

test("the keyboard alone selects a tool, runs it and moves between the panels", async () => {
  const { page, widget } = await open();
  async function tabTo(locator) {
    await locator.waitFor();
    for (let presses = 0; presses < 80; presses++) {
      if (await locator.evaluate((element) => element === document.activeElement)) return;
      await page.keyboard.press("Tab");
    }
    throw new Error(`Tab never reached ${locator}`);
  }
  await tabTo(page.getByRole("button", { name: /^greet/ }));
  await page.keyboard.press("Enter");
  await tabTo(page.getByLabel("name"));
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("Keys\n");
  await shows(widget(), "Hello Keys");
  await tabTo(page.getByRole("tab", { name: "Model" }));
  await page.keyboard.press("ArrowLeft");
  await shows(page.getByRole("tabpanel"), "No problems");
});

test.each([
  ["light", 1440],
  ["dark", 1024],
])("axe finds nothing in %s at %i px", async (colorScheme, width) => {
  const { page, form, run, pick, panel, widget, turn } = await open("?tool=order", {
    colorScheme,
    viewport: { width, height: 800 },
  });
  const audit = async () => expect(await accessibilityViolations(page)).toEqual([]);
  await press(form, "Add to lines");
  await run();
  await audit();
  await press(form, "Run anyway");
  await inWidget(widget(), async () => {
    await app.sendMessage({ role: "user", content: [{ type: "text", text: "Hello" }] });
    await app.openLink({ url: "https://example.com" });
    console.warn("A warning");
    console.error("An error");
    alert("Blocked");
  });
  await run();
  await press(form, "Run anyway");
  await inWidget(widget(1), () => {});
  for (const name of ["Model", "Log", "Console", "Problems 1"]) {
    await panel(name);
    await audit();
  }
  await page.getByLabel("Device").selectOption("Phone");
  await page.getByLabel("Host").selectOption("Claude");
  await page.getByRole("button", { name: "Faults" }).click();
  await audit();
  await page.keyboard.press("Escape");
  await press(turn(), "Save scenario");
  await audit();
  await page.keyboard.press("Escape");
  await pick("sign_up");
  await run();
  await page.getByRole("dialog").waitFor();
  await audit();
});
