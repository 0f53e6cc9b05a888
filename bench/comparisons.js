import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { ask, throughput } from "./mcp.js";
import { field, interleaved, printComparison } from "./report.js";
import { saveServer, saveServerInBurst, series, widgetSaver } from "./saves.js";
import { diskBytes, startServer, timeCommand, treeBytes } from "./system.js";
import { installECharts } from "./workspace.js";

export const RELAXED_MS = 1000;
const RAPID_MS = 200;
const BURST_GAP_MS = 1500;

/**
 * One dev session. The widget is opened in the tool's own preview and saved, and then the server is saved.
 * `counts` says how many saves of each kind to time.
 */
export async function devSession(browser, contender, counts, options = {}) {
  contender.reset(options);
  const server = await startServer(contender.root, contender.dev);
  const saveWidget = await widgetSaver(browser, contender, server, options);
  await series(saveWidget, 1, RELAXED_MS);
  const widget = await series(saveWidget, counts.widget, RELAXED_MS);
  const rapidWidget = await series(saveWidget, counts.rapidWidget, RAPID_MS);
  await saveWidget.close();
  const save = () => saveServer(contender, server, options);
  const serverTimes = await series(save, counts.server, RELAXED_MS);
  await delay(RELAXED_MS);
  const memory = treeBytes(server.pid);
  const burst = await series(() => saveServerInBurst(contender, server, options), counts.burst, BURST_GAP_MS);
  const rapidServer = await series(save, counts.rapidServer, RAPID_MS);
  await server.stop();
  return { widget, rapidWidget, server: serverTimes, burst, rapidServer, memory, start: server.ms };
}

export async function widgetSaves({ browser, pair, plain }) {
  const run = (contender) => devSession(browser, contender, { widget: 7, rapidWidget: 14 });
  const samples = await interleaved({ ...pair, plain }, 3, run);
  const asPlain = (key) => ({ ...field(samples, key), ours: field(samples, key).plain });
  printComparison("Widget save to DOM change, React", "ms", field(samples, "widget"), { target: 0.12, withTail: true });
  printComparison("The same, our plain HTML", "ms", asPlain("widget"), { target: 0.12, withTail: true });
  printComparison("React saves 200 ms apart", "ms", field(samples, "rapidWidget"), { withTail: true });
  printComparison("Plain HTML saves 200 ms apart", "ms", asPlain("rapidWidget"), { withTail: true });
}

export async function serverSaves({ browser, pair }) {
  const run = (contender) => devSession(browser, contender, { server: 8, burst: 4, rapidServer: 7 });
  const samples = await interleaved(pair, 2, run);
  const print = (name, key, target) => printComparison(name, "ms", field(samples, key), { target, withTail: true });
  print("Server save to new result, 1 s apart", "server", 0.5);
  print("Five saves 100 ms apart, then a call", "burst", 1);
  print("Server saves 200 ms apart, under constant calls", "rapidServer");
  printComparison("Dev memory, process tree", "MB", field(samples, "memory"), { target: 0.75 });
}

/** The first start of each fills its caches, and doesn't count. */
async function startTimes(pair, command) {
  const once = async (contender) => {
    const server = await startServer(contender.root, contender[command]);
    await server.stop();
    return server.ms;
  };
  await interleaved(pair, 1, once);
  return interleaved(pair, 9, once);
}

async function buildTimes(pair, rounds, options) {
  for (const contender of Object.values(pair)) contender.reset(options);
  const build = (contender) => timeCommand(contender.root, contender.build);
  await interleaved(pair, 1, build);
  return interleaved(pair, rounds, build);
}

export async function starts({ pair }) {
  printComparison("Build", "ms", await buildTimes(pair, 9), { target: 0.4 });
  printComparison("Production start", "ms", await startTimes(pair, "start"), { target: 0.55 });
  printComparison("Dev start to first tools/list", "ms", await startTimes(pair, "dev"), { target: 0.45 });
}

/** A widget's HTML, and the scripts and styles that it names on its own server. */
async function widgetBytes(contender) {
  const server = await startServer(contender.root, contender.start);
  const { tools } = await ask(server.origin, "tools/list");
  const [{ text }] = (await ask(server.origin, "resources/read", { uri: tools[0]._meta.ui.resourceUri })).contents;
  const files = new Map();
  const load = async (url) => {
    if (files.has(url.href) || url.port !== new URL(server.origin).port) return;
    files.set(url.href, "");
    const body = await (await fetch(url)).text();
    files.set(url.href, body);
    await Promise.all(
      [...body.matchAll(/(?:from|import)\s*["'](\.\/[^"']+)["']/g)].map(([, path]) => load(new URL(path, url))),
    );
  };
  await Promise.all(
    [...text.matchAll(/<(?:script|link)[^>]* (?:src|href)="((?:http|\/)[^"]+)"/g)].map(([, url]) =>
      load(new URL(url, server.origin)),
    ),
  );
  await server.stop();
  return Buffer.byteLength(text + [...files.values()].join(""));
}

export async function sizes({ pair }) {
  await buildTimes(pair, 0);
  const installed = ({ root }) => diskBytes(join(root, "node_modules"));
  printComparison("Installed size, React project", "MB", await interleaved(pair, 1, installed), { target: 0.75 });
  printComparison("React widget", "kB", await interleaved(pair, 1, widgetBytes), { target: 0.65 });
  printComparison("Deployed size", "MB", await interleaved(pair, 1, (contender) => contender.deployedBytes()), {
    target: 0.02,
  });
}

export async function calls({ pair }) {
  await buildTimes(pair, 0);
  const servers = {};
  for (const [name, contender] of Object.entries(pair))
    servers[name] = await startServer(contender.root, contender.start);
  for (const [era, name] of [
    ["legacy", "2025-11-25"],
    ["modern", "2026-07-28"],
  ]) {
    const rate = ({ origin }) => throughput(origin, era, 3000);
    await interleaved(servers, 1, rate);
    printComparison(`tools/call, ${name}`, "calls/s", await interleaved(servers, 5, rate), { target: 2.5 });
  }
  for (const server of Object.values(servers)) await server.stop();
}

export async function heavy({ browser, pair }) {
  installECharts();
  const options = {
    top: 'import "./setup.ts";',
    widgetTop: 'import * as echarts from "echarts"; globalThis.charts = echarts;',
  };
  const samples = await interleaved(pair, 1, (one) => devSession(browser, one, { widget: 7, server: 7 }, options));
  const config = { statelessPackages: ["@aws-sdk/client-s3", "drizzle-orm"] };
  const listed = await devSession(browser, pair.ours, { server: 7 }, { ...options, config });
  printComparison("Widget save, with all of ECharts", "ms", field(samples, "widget"));
  printComparison("Server save, with a module that runs before the packages", "ms", field(samples, "server"));
  printComparison("The same, with `statelessPackages`", "ms", { ...field(samples, "server"), ours: listed.server });
  printComparison("Build, with ECharts", "ms", await buildTimes(pair, 3, options));
}
