// Measures of ours alone.
import { setTimeout as delay } from "node:timers/promises";
import { devSession } from "./comparisons.js";
import { ask, CALL, throughput } from "./mcp.js";
import { figure, median, printRow, printTable } from "./report.js";
import { startServer, timeCommand, treeBytes } from "./system.js";

const ms = (values) => `${figure(median(values), "ms")} ms`;
const megabytes = (bytes) => `${figure(bytes, "MB")} MB`;

export async function growth({ browser, plain }) {
  printTable("Widgets, tools", "Widget save", "Server save", "Dev start", "Build", "Dev memory", "tools/call");
  for (const [widgets, tools] of [
    [1, 10],
    [10, 100],
    [100, 1000],
  ]) {
    const session = await devSession(browser, plain, { widgets, tools, saves: 7 });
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
      const marks = frame.contentWindow.marks;
      if (frame.contentDocument.querySelectorAll("li").length < 20) return requestAnimationFrame(look);
      // A task queued in an animation frame runs once that frame is painted.
      setTimeout(() =>
        resolve({ total: performance.timeOrigin + performance.now() - started, extApps: marks[1] - marks[0] }),
      );
    };
    look();
  });
}

export async function paint({ browser, pair, plain }) {
  printTable("Built widget", "Mount to first paint with data", "Of that, evaluating ext-apps");
  for (const [name, contender] of [
    ["Plain HTML", plain],
    ["React", pair.ours],
  ]) {
    contender.reset();
    timeCommand(contender.root, contender.build);
    const server = await startServer(contender.root, contender.start);
    const [{ text }] = (await ask(server.origin, "resources/read", { uri: "ui://widgets/contacts.html" })).contents;
    const result = await ask(server.origin, "tools/call", CALL);
    await server.stop();
    const mark = "<script>(window.marks ??= []).push(performance.now())</script>";
    const html = text.replace(/<script data-mcp-app-library.*?<\/script>/gs, (script) =>
      script.includes("globalThis.ExtApps=") ? mark + script + mark : script,
    );
    const samples = [];
    for (let round = 0; round < 9; round++) {
      // A new page is a new context, with nothing compiled yet.
      const page = await browser.newPage();
      await delay(300);
      samples.push(await page.evaluate(mount, [html, result]));
      await page.close();
    }
    printRow(name, ms(samples.map(({ total }) => total)), ms(samples.map(({ extApps }) => extApps)));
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
