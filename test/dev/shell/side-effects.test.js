import { expect, test } from "vitest";
import { card, liveApp, shows } from "./support.js";

const SAVE = 'const save = (args) => app.callServerTool({ name: "save", arguments: args });';

const AUTOSAVES = {
  "a second later": `let timer; note.oninput = () => { clearTimeout(timer); timer = setTimeout(() => save({ text: note.value }).then(done), 1000); };`,
  "with the time in its arguments": "note.oninput = () => save({ text: note.value, at: Date.now() }).then(done);",
  "after a read of its own": `note.oninput = async () => { await app.readServerResource({ uri: "ui://widgets/card.html" }); done(await save({ at: Math.random() })); };`,
};

test.each(Object.entries(AUTOSAVES))("a widget that autosaves %s doesn't again at a save", async (_, autosave) => {
  const done = "const done = ({ content }) => (status_.textContent = content[0].text);";
  const page = { body: '<input id="note"><p id="status_"></p>', script: SAVE + done + autosave };
  const { chat, dev, save, counts } = await liveApp({ "widgets/card.html": card("one", page) });
  const view = await chat.mount("show");
  await shows(view, "one: result 1");
  await (await view.frame()).fill("#note", "hello");
  await shows(view, "saved 1");

  for (const label of ["two", "three"]) {
    save(label, page);
    await expect.poll(view.text).toMatch(new RegExp(`${label}: result 1\\s+saved 1`));
  }
  expect((await counts()).save).toBe(1);
  await dev.waitFor(/the call of save/);

  await (await view.frame()).fill("#note", "hello again");
  await shows(view, "saved 2");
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
        if (text) widget.app.callServerTool({ name: "save", arguments: { text, at: Date.now() } }).then((result) => setAnswer(result.content[0].text));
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

test("a restored checkbox gets its earlier answer, so a widget that rolls back on errors keeps it", async () => {
  const page = {
    body: '<input type="checkbox" id="ok"><p id="status_"></p>',
    script: `${SAVE} ok.onchange = () => save({ at: Math.random() }).then(() => "kept", () => (ok.checked = false)).then((word) => (status_.textContent = word));`,
  };
  const { chat, save, counts } = await liveApp({ "widgets/card.html": card("one", page) });
  const view = await chat.mount("show");
  await shows(view, "one: result 1");
  await (await view.frame()).check("#ok");
  await shows(view, "kept");
  save("two", page);
  await expect.poll(view.text).toMatch(/two: result 1\s+kept/);
  expect(await view.evaluate(() => ok.checked)).toBe(true);
  expect((await counts()).save).toBe(1);
});

test("what a widget sends at its start goes once, and what a new version adds goes too", async () => {
  const start = (more = "") => ({
    script: `${SAVE} app.addEventListener("toolresult", async () => { await save({ at: Date.now() }); ${more} document.body.append("started"); });`,
  });
  const { chat, save, counts } = await liveApp({ "widgets/card.html": card("one", start()) });
  const view = await chat.mount("show");
  await shows(view, "started");
  for (const label of ["two", "three"]) {
    save(label, start('await app.sendMessage({ role: "user", content: [{ type: "text", text: "hi" }] });'));
    await expect.poll(view.text).toMatch(new RegExp(`${label}: result 1\\s+started`));
  }
  expect((await counts()).save).toBe(1);
  expect(await view.sent("ui/message")).toHaveLength(1);
});
