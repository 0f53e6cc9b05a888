// What hosts do to a widget's page, and what the widget sees of where it is.
import { expect, test } from "vitest";
import { card, liveApp, ownLiveApp, shows } from "./support.js";

/** Makes every message seem to come from the host, and measures the body's children. */
const TAMPERING = `<script>
  const listen = window.addEventListener.bind(window);
  window.addEventListener = (type, listener, options) =>
    listen(type, type !== "message" ? listener : (event) => listener({ data: event.data, origin: event.origin, ports: event.ports, source: parent }), options);
  window.hostApi = { name: "injected" };
  window.childrenHeight = () => [...document.body.children].reduce((sum, child) => sum + child.getBoundingClientRect().height, 0);
</script><style>:root { --host-colour: teal }</style>`;

test("a host may wrap listeners, fake sources, add globals and styles, and measure the body's children", async () => {
  const tall = { body: '<div style="height:300px"></div>' };
  const { chat, save } = await liveApp({ "widgets/card.html": card("one", tall) });
  const view = await chat.mount("show", {}, { inject: TAMPERING });
  await shows(view, "one: result 1");
  save("two", tall);
  await shows(view, "two: result 1");
  const seen = () => [hostApi.name, getComputedStyle(document.body).getPropertyValue("--host-colour")];
  expect(await view.evaluate(seen)).toEqual(["injected", "teal"]);
  const height = await view.evaluate(() => Math.ceil(document.documentElement.getBoundingClientRect().height));
  await expect.poll(() => view.outer.evaluate(() => childrenHeight())).toBe(height);
});

test.each([[[]], [["--no-live"]]])("text spliced in at the first <head lands in the head (%j)", async (args) => {
  const headless = `<!-- no <head> here --><header id="out">loading</header><script type="module">
    /*__EXT_APPS_BUNDLE__*/
    const app = new ExtApps.App({ name: "w", version: "1" });
    app.ontoolresult = () => (out.textContent = "<head> " + hostApi.name);
    await app.connect();
  </script>`;
  const { chat } = await (args.length > 0 ? ownLiveApp : liveApp)({ "widgets/card.html": headless }, args);
  const view = await chat.mount("show", {}, { inject: TAMPERING });
  await shows(view, "<head> injected");
  expect(await view.outer.evaluate(() => document.head.querySelector("script").text)).toContain("hostApi");
});

test("the widget has the location of the host's frame, and keeps its route through a save", async () => {
  const router = {
    body: '<a href="#/about">About</a><p id="route"></p>',
    script:
      "(onhashchange = () => (route.textContent = 'at ' + new URL(location.hash.slice(1) || '/', location.href).pathname))();",
  };
  const { chat, save } = await liveApp({ "widgets/card.html": card("one", router) });
  const view = await chat.mount("show");
  await shows(view, "one: result 1");
  expect(await view.evaluate(() => location.href)).toBe(view.outer.url());
  await (await view.frame()).click("a");
  await shows(view, "at /about");
  save("two", router);
  await expect.poll(view.text).toMatch(/two: result 1.*at \/about/s);
});

test("view state lasts through saves in a host that keeps none", async () => {
  const { chat, save } = await liveApp();
  const view = await chat.mount("show", {}, { keepsViewState: false });
  await shows(view, "one: result 1");
  await view.evaluate(() => app.setViewState({ page: 3 }));
  save("two");
  await shows(view, "two");
  expect(await view.evaluate(() => app.getHostContext().viewState)).toEqual({ page: 3 });
  expect(await view.sent("ui/set-view-state")).toEqual([]);
});

test("a dismissed compile error leaves a button, and comes back at the next save", async () => {
  const { chat, save } = await liveApp();
  const view = await chat.mount("show");
  await shows(view, "one: result 1");
  const broken = { script: "const = 1;" };
  save("two", broken);
  await view.outer.getByRole("button", { name: "Dismiss" }).click();
  await view.outer.getByRole("button", { name: "This widget doesn't compile" }).waitFor();
  save("three", broken);
  await view.outer.getByRole("alert").waitFor();
});
