import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { DEFAULT_CSP, openChat } from "./chat-host.js";
import { card, liveApp, promptFor, shows } from "./support.js";

/** `save` appends each outcome to the page. */
const SAVE = `const say = (text) => document.body.append(" " + text);
  const save = (args) => app.callServerTool({ name: "save", arguments: args }).then(({ content }) => say(content[0].text), () => say("not saved"));`;
const atStart = (code, more = {}) => ({
  ...more,
  script: `${SAVE} app.addEventListener("toolresult", async () => { ${code} });`,
});

async function opened(page, options) {
  const app = await liveApp({ "widgets/card.html": card("one", page) });
  const view = await app.chat.mount("show", {}, options);
  await shows(view, "one: result 1");
  const press = (button, write = "tools/call save") =>
    promptFor(view.outer, write).getByRole("button", { name: button }).click();
  const showsAfter = (label, text) => expect.poll(view.text).toMatch(new RegExp(`${label}: result 1[^]*${text}`));
  return { ...app, view, press, showsAfter };
}

test("an identical start-up write gets its earlier answer, and any other waits for Run or Skip", async () => {
  const { view, save, dev, counts, press, showsAfter, chat } = await opened(atStart("save({ n: 1 });"));
  await shows(view, "saved 1");
  save("two", atStart("save({ n: 1 });"));
  await showsAfter("two", "saved 1");
  await dev.waitFor(/tools\/call save got its earlier answer/);

  save("three", atStart("save({ n: 2 });"));
  await dev.waitFor(/tools\/call save is waiting\. Press Run or Skip/);
  expect(await promptFor(view.outer, "tools/call save").innerText()).toContain('{"n":2}');
  await press("Skip");
  await showsAfter("three", "not saved");
  expect((await counts()).save).toBe(1);

  save("four", atStart('await save({ n: 2 }); app.sendMessage({ role: "user", content: [] });'));
  await shows(view, "four");
  await promptFor(view.outer, "tools/call save").waitFor();
  // The panel adds to the frame's height, and covers nothing.
  const gap = async () => (await view.element.boundingBox()).height - (await view.evaluate(() => innerHeight));
  await expect.poll(gap).toBe(await view.outer.locator("mcp-app-reload").evaluate((panel) => panel.offsetHeight));
  const run = view.outer.getByRole("button", { name: "Run" });
  for (let tabs = 0; tabs < 4 && !(await run.evaluate((button) => button.matches(":focus"))); tabs++)
    await chat.page.keyboard.press("Tab");
  await chat.page.keyboard.press("Enter");
  await showsAfter("four", "saved 2");
  await promptFor(view.outer, "ui/message").waitFor();
  expect(await view.sent("ui/message")).toEqual([]);

  save("five", atStart("save({ n: 2 });"));
  await showsAfter("five", "saved 2");
  await view.outer.locator("mcp-app-reload").waitFor({ state: "detached" });
  expect((await counts()).save).toBe(2);
});

test("a failure is never replayed", async () => {
  const page = atStart("save({ fail: true });");
  const { view, save, press, showsAfter } = await opened(page);
  await shows(view, "refused 1");
  save("two", page);
  await press("Run");
  await showsAfter("two", "refused 2");
});

test.each([
  ["an interval", "setInterval(flush, 30);"],
  ["a loop of timeouts", "(function loop() { flush(); setTimeout(loop, 30); })();"],
  ["a timeout that was set before the click", "(function loop() { flush(); setTimeout(loop, 1500); })();"],
])("an order that a click queued for %s is sent after a save too", async (_, timer) => {
  const script = `${SAVE} let queued = 0; order.onclick = () => queued++; const flush = () => queued && queued-- && save({}); ${timer}`;
  const page = { body: '<button id="order">Order</button>', script };
  const { view, save, showsAfter } = await opened(page);
  await (await view.frame()).click("#order");
  await shows(view, "saved 1");
  save("two", page);
  await shows(view, "two");
  await (await view.frame()).click("#order");
  await showsAfter("two", "saved 2");
});

test.each([
  ["a timeout of its own", "order.onclick = () => setTimeout(save, 1000, {});"],
  [
    "an interval",
    "let queued = 0; order.onclick = () => queued++; setInterval(() => queued && queued-- && save({}), 1500);",
  ],
])("a write that a click has left to %s is sent, though a save comes first", async (_, script) => {
  const page = { body: '<button id="order">Order</button>', script: SAVE + script };
  const { view, save, counts } = await opened(page);
  await (await view.frame()).click("#order");
  save("two", page);
  await shows(view, "two");
  await expect.poll(counts).toMatchObject({ save: 1 });
});

test("a late start-up write waits even after a click, while the click's own goes through", async () => {
  const late = (ready) => ({
    body: '<button id="order">Order</button>',
    script: `${SAVE} order.onclick = () => save({}); const timer = setInterval(() => ${ready} && (clearInterval(timer), save({})), 30);`,
  });
  const { view, save, counts, showsAfter } = await opened(late('out.textContent.includes("result")'));
  await shows(view, "saved 1");
  save("two", late("window.isReady"));
  await shows(view, "two");
  await (await view.frame()).click("#order");
  await showsAfter("two", "saved 2");
  await view.evaluate(() => (window.isReady = true));
  await promptFor(view.outer, "tools/call save").waitFor();
  expect((await counts()).save).toBe(2);
});

test.each([
  [
    "a moment later",
    "let timer; note.oninput = () => { clearTimeout(timer); timer = setTimeout(() => save({ text: note.value }), 200); };",
  ],
  [
    "after a read of its own",
    'note.oninput = async () => { await app.readServerResource({ uri: "ui://widgets/card.html" }); save({ text: note.value }); };',
  ],
])("a widget that autosaves %s doesn't again at a save", async (_, autosave) => {
  const page = { body: '<input id="note">', script: SAVE + autosave };
  const { view, save, counts, showsAfter } = await opened(page);
  await (await view.frame()).fill("#note", "hello");
  await shows(view, "saved 1");
  for (const label of ["two", "three"]) {
    save(label, page);
    await showsAfter(label, "saved 1");
  }
  expect((await counts()).save).toBe(1);
  await (await view.frame()).fill("#note", "hello again");
  await shows(view, "saved 2");
});

test("restoring a checkbox sends nothing, though its write differs each time", async () => {
  const page = {
    body: '<input type="checkbox" id="ok">',
    script: `${SAVE} ok.onchange = () => save({ at: Math.random() });`,
  };
  const { view, save, counts } = await opened(page);
  await (await view.frame()).check("#ok");
  await shows(view, "saved 1");
  save("two", page);
  await promptFor(view.outer, "tools/call save").waitFor();
  expect(await view.evaluate(() => ok.checked)).toBe(true);
  expect((await counts()).save).toBe(1);
});

test("the widget's own HTTP writes are guarded too, and its reads are not", async () => {
  const received = [];
  const api = createServer((req, res) => {
    res.setHeader("access-control-allow-origin", "*").end(`request ${received.push(`${req.method} ${req.url}`)}`);
  }).listen(0, "127.0.0.1");
  await once(api, "listening");
  onTestFinished(() => api.close().closeAllConnections());
  const url = `http://127.0.0.1:${api.address().port}`;
  const page = atStart(`say(await (await fetch("${url}/order", { method: "POST", body: "one" })).text());
    await fetch("${url}/read");
    const xhr = new XMLHttpRequest(); xhr.open("POST", "${url}/xhr"); xhr.send(); navigator.sendBeacon("${url}/beacon");`);
  const { dev, save } = await liveApp({ "widgets/card.html": card("one", page) });
  const view = await (await openChat(dev.url, DEFAULT_CSP.replace("connect-src 'none'", `connect-src ${url}`))).mount(
    "show",
  );
  await expect.poll(() => received.length).toBe(4);
  save("two", page);
  await expect.poll(view.text).toMatch(/two: result 1\s+request 1/);
  await promptFor(view.outer, "/beacon").getByRole("button", { name: "Skip" }).click();
  await promptFor(view.outer, "/xhr").getByRole("button", { name: "Run" }).click();
  await expect.poll(() => received.slice(4)).toEqual(["GET /read", "POST /xhr"]);
});

test("so are its WebSocket messages", async () => {
  const received = [];
  const api = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  api.on("connection", (socket) => socket.on("message", (data) => received.push(String(data))));
  onTestFinished(() => api.close());
  await once(api, "listening");
  const url = `ws://127.0.0.1:${api.address().port}`;
  const page = atStart(`for (const name of ["order", "join"])
    new WebSocket("${url}/" + name).onopen = ({ target }) => target.send(name);`);
  const { dev, save } = await liveApp({ "widgets/card.html": card("one", page) });
  const chat = await openChat(dev.url, DEFAULT_CSP.replace("connect-src 'none'", `connect-src ${url}`));
  const view = await chat.mount("show");
  await expect.poll(() => received.toSorted()).toEqual(["join", "order"]);
  save("two", page);
  await shows(view, "two: result 1");
  await promptFor(view.outer, "/order").getByRole("button", { name: "Skip" }).click();
  await promptFor(view.outer, "/join").getByRole("button", { name: "Run" }).click();
  await expect.poll(() => received.slice(2)).toEqual(["join"]);
});

test("so are those through a host's own window.openai", async () => {
  const inject =
    "<script>window.calls = 0; window.openai = Object.freeze({ callTool: async () => ({ result: 'call ' + ++calls }) });</script>";
  const page = (n) => atStart(`say((await openai.callTool("save", { n: ${n} })).result);`);
  const { view, save, press, showsAfter } = await opened(page(1), { inject });
  await shows(view, "call 1");
  save("two", page(1));
  await showsAfter("two", "call 1");
  save("three", page(2));
  await press("Run");
  await showsAfter("three", "call 2");
});

test("a React effect on restored text doesn't save again", async () => {
  const component = (label) => `import { useEffect, useState } from "react";
    import { createRoot } from "react-dom/client";
    import { connectWidget } from "create-mcp-app/widget";
    const widget = connectWidget({ name: "notes" });
    function Notes() {
      const [text, setText] = useState("");
      const [answer, setAnswer] = useState("");
      useEffect(() => {
        if (text) widget.app.callServerTool({ name: "save", arguments: { text } }).then((result) => setAnswer(result.content[0].text));
      }, [text]);
      return <><p>${label} {answer}</p><input value={text} onChange={(event) => setText(event.target.value)} /></>;
    }
    createRoot(document.getElementById("root")).render(<Notes />);`;
  const { project, chat, counts } = await liveApp({
    "widgets/card/index.html": '<div id="root"></div><script type="module" src="./main.tsx"></script>',
    "widgets/card/main.tsx": component("one"),
  });
  const view = await chat.mount("show");
  await shows(view, "one");
  await (await view.frame()).fill("input", "hello");
  await shows(view, "one saved 1");
  project.write("widgets/card/main.tsx", component("two"));
  await shows(view, "two saved 1");
  expect((await counts()).save).toBe(1);
});
