// Measures of ours alone.
import { setTimeout as delay } from "node:timers/promises";
import { ourReactWidget } from "./apps.js";
import { devSession } from "./comparisons.js";
import { ask, CALL, throughput } from "./mcp.js";
import { field, figure, interleaved, median, printRow, printTable } from "./report.js";
import { startServer, timeCommand, treeBytes } from "./system.js";
import { write } from "./workspace.js";

const ms = (values) => `${figure(median(values), "ms")} ms`;
const kilobytes = (bytes) => `${figure(bytes, "kB")} kB`;
const megabytes = (bytes) => `${figure(bytes, "MB")} MB`;

export async function growth({ browser, plain }) {
  printTable("Widgets, tools", "Widget save", "Server save", "Dev start", "Build", "Dev memory", "tools/call");
  for (const [widgets, tools] of [
    [1, 10],
    [10, 100],
    [100, 1000],
  ]) {
    const session = await devSession(browser, plain, { widget: 7, server: 7 }, { widgets, tools });
    const builds = [1, 2, 3].map(() => timeCommand(plain.root, plain.build));
    const server = await startServer(plain.root, plain.start);
    await throughput(server.origin, "modern", 2000);
    const rate = `${figure(await throughput(server.origin, "modern", 2000), "calls/s")} a second`;
    await server.stop();
    printRow(
      `${widgets}, ${tools}`,
      ms(session.widget),
      ms(session.server),
      ms([session.start]),
      ms(builds),
      megabytes(session.memory),
      rate,
    );
  }
}

/** Runs in the page: mounts the HTML, answers its handshake and sends the result. */
function mount([html, result]) {
  const started = performance.timeOrigin + performance.now();
  const frame = Object.assign(document.createElement("iframe"), { srcdoc: html });
  const send = (message) => frame.contentWindow.postMessage({ jsonrpc: "2.0", ...message }, "*");
  document.body.append(frame);
  return new Promise((resolve) => {
    addEventListener("message", ({ data }) => {
      const host = {
        protocolVersion: data.params?.protocolVersion,
        hostInfo: { name: "bench", version: "1" },
        hostCapabilities: {},
        hostContext: {},
      };
      if (data.method === "ui/initialize") send({ id: data.id, result: host });
      if (data.method === "ui/notifications/initialized")
        send({ method: "ui/notifications/tool-result", params: result });
    });
    const look = () => {
      const marks = frame.contentWindow.marks ?? [0, 0];
      if (frame.contentDocument.querySelectorAll("li").length < 20) return requestAnimationFrame(look);
      // A task queued in an animation frame runs once that frame is painted.
      setTimeout(() =>
        resolve({ total: performance.timeOrigin + performance.now() - started, extApps: marks[1] - marks[0] }),
      );
    };
    look();
  });
}

const LITE_PLAIN_WIDGET = `<!doctype html><meta charset="utf-8"><h1 id="label">start</h1><ul></ul>
<script type="module">
import { connectWidget } from "create-mcp-app/lite";
connectWidget().onData(({ contacts }) => {
  const row = ({ name }) => Object.assign(document.createElement("li"), { textContent: name });
  document.querySelector("ul").replaceChildren(...contacts.map(row));
});
</script>`;
const LITE_REACT_WIDGET = ourReactWidget("start").replace("create-mcp-app/react", "create-mcp-app/lite/react");

/** Builds the app with these files in place of its own. Gives the widget, with a clock around ext-apps, and its result. */
async function builtWidget(contender, files = {}) {
  contender.reset();
  write(contender.root, files);
  timeCommand(contender.root, contender.build);
  const server = await startServer(contender.root, contender.start);
  const [{ text }] = (await ask(server.origin, "resources/read", { uri: "ui://widgets/contacts.html" })).contents;
  const result = await ask(server.origin, "tools/call", CALL);
  await server.stop();
  const mark = "<script>(window.marks ??= []).push(performance.now())</script>";
  const html = text.replace(/<script data-mcp-app-library.*?<\/script>/gs, (script) =>
    script.includes("globalThis.ExtApps=") ? mark + script + mark : script,
  );
  return { html, result, bytes: Buffer.byteLength(text) };
}

export async function paint({ browser, pair, plain }) {
  printTable("Built widget", "Size", "Mount to first paint with data", "Of that, evaluating ext-apps", "Ratio");
  for (const [name, contender, liteFiles] of [
    ["Plain HTML", plain, { "widgets/contacts.html": LITE_PLAIN_WIDGET }],
    ["React", pair.ours, { "widgets/contacts/contacts.tsx": LITE_REACT_WIDGET }],
  ]) {
    const widgets = { official: await builtWidget(contender), lite: await builtWidget(contender, liteFiles) };
    const samples = await interleaved(widgets, 15, async ({ html, result }) => {
      // A new page is a new context, with nothing compiled yet.
      const page = await browser.newPage();
      await delay(300);
      const sample = await page.evaluate(mount, [html, result]);
      await page.close();
      return sample;
    });
    const { official, lite } = field(samples, "total");
    const ratio = (median(lite) / median(official)).toFixed(2);
    printRow(name, kilobytes(widgets.official.bytes), ms(official), ms(field(samples, "extApps").official), "");
    printRow(`${name}, lite`, kilobytes(widgets.lite.bytes), ms(lite), "", ratio);
  }
}

export async function endurance({ pair: { ours } }) {
  ours.reset();
  timeCommand(ours.root, ours.build);
  const server = await startServer(ours.root, ours.start);
  printTable("Seconds of full load", "Calls so far", "Built server's memory");
  printRow(0, 0, megabytes(treeBytes(server.pid)));
  let calls = 0;
  for (let seconds = 30; seconds <= 180; seconds += 30) {
    for (const era of ["legacy", "modern"]) calls += 15 * (await throughput(server.origin, era, 15_000));
    printRow(seconds, figure(calls, "calls/s"), megabytes(treeBytes(server.pid)));
  }
  await server.stop();
}
