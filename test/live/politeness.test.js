import { expect, test } from "vitest";
import { isPoll, liveApp, shows } from "./support.js";

const polls = async (view) => (await view.sent()).filter(isPoll).length;

/** A second widget's reload shows that the first has had its chance to poll. */
async function afterAnotherReload({ chat, save }, label) {
  const witness = await chat.mount("show");
  await shows(witness, "result");
  for (const step of ["", " again"]) {
    save(label + step);
    await shows(witness, label + step);
  }
}

test("a refusal stops the polling, and leaves a refresh button", async () => {
  const app = await liveApp();
  const view = await app.chat.mount("show", {}, { refusal: "The user denied this request." });
  await shows(view, "one: result 1");
  const refresh = view.outer.getByRole("button", { name: "Refresh" });
  await refresh.waitFor();
  expect(await polls(view)).toBe(2);
  await afterAnotherReload(app, "two");
  expect(await polls(view)).toBe(2);

  await view.host((state) => (state.refusal = undefined));
  await refresh.click();
  await shows(view, "two again: result 1");
  await afterAnotherReload(app, "three");
  expect(await polls(view)).toBe(3);
});

test("errors are tried again ever more slowly, until they end", async () => {
  const { chat, save } = await liveApp();
  await chat.page.clock.install();
  const view = await chat.mount("show", {}, { refusal: "Something went wrong.", routes: ["serverResources"] });
  await shows(view, "one: result 1");
  await chat.page.clock.pauseAt(Date.now() + 60_000);
  const before = await polls(view);
  for (let second = 0; second < 60; second++) await chat.page.clock.runFor(1000);
  expect((await polls(view)) - before).toBeGreaterThan(2);
  expect((await polls(view)) - before).toBeLessThan(13);
  await view.host((state) => (state.refusal = undefined));
  await chat.page.clock.resume();
  save("two");
  await shows(view, "two: result 1");
});

test("a hidden page doesn't poll, and catches up when shown", async () => {
  const app = await liveApp();
  const view = await app.chat.mount("show");
  await shows(view, "one");
  const setHidden = (value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  };
  await expect.poll(() => polls(view)).toBe(2);
  await view.outer.evaluate(setHidden, true);
  await afterAnotherReload(app, "two");
  expect(await polls(view)).toBe(2);
  await view.outer.evaluate(setHidden, false);
  await shows(view, "two again");
});

test("a widget that was torn down polls no more", async () => {
  const app = await liveApp();
  const view = await app.chat.mount("show");
  await expect.poll(() => polls(view)).toBe(2);
  await view.host(({ bridge }) => bridge.teardownResource({}).catch(() => {}));
  await afterAnotherReload(app, "two");
  expect(await polls(view)).toBe(2);
});

test("with no way through the bridge, the widget still shows", async () => {
  const { chat } = await liveApp();
  const view = await chat.mount("show", {}, { routes: [] });
  await shows(view, "one: result 1");
  expect(await polls(view)).toBe(0);
  expect(await view.outer.getByRole("button").count()).toBe(0);
});

test("where nested frames don't run, the shell gives way to the widget", async () => {
  const { chat } = await liveApp();
  const prefix =
    '<!doctype html><script>Object.defineProperty(HTMLIFrameElement.prototype, "srcdoc", { set() {} })</script>';
  const view = await chat.mount("show", {}, { prefix });
  await shows(view, "one: result 1");
  expect(await view.sent("ui/initialize")).toHaveLength(1);
});

test("twenty open widgets all reload, and leave connections for real calls", async () => {
  const { chat, save, counts } = await liveApp();
  const views = [];
  for (let index = 0; index < 20; index++) views.push(await chat.mount("show"));
  await chat.page.setViewportSize({ width: 500, height: 2400 });
  for (const [index, view] of views.entries()) await shows(view, `one: result ${index + 1}`);

  // Three calls that wait hold three of the six connections, and a fourth must still get through.
  await chat.page.evaluate(() => void [1, 2, 3].map(() => callTool("slow").catch(() => {})));
  await expect.poll(counts, { timeout: 15_000 }).toMatchObject({ waiting: 3 });
  save("two");
  for (const [index, view] of views.entries()) await shows(view, `two: result ${index + 1}`);
}, 180_000);
