import { ask, CALL, labelOf } from "./mcp.js";
import { interleaved, median, printRow, printTable } from "./report.js";
import { startServer, timeCommand } from "./system.js";

const CALLS = 500;

async function callTimes({ origin }) {
  const times = [];
  for (let n = 0; n < CALLS; n++) {
    const started = performance.now();
    labelOf(await ask(origin, "tools/call", CALL));
    times.push(performance.now() - started);
  }
  return times;
}

/** What dev adds to a call: one built server is called by itself, and through `dev --url`. */
export async function proxy({ plain }) {
  plain.reset();
  timeCommand(plain.root, plain.build);
  const direct = await startServer(plain.root, plain.start);
  const proxied = await startServer(plain.root, (port) => [...plain.dev(port), "--url", `${direct.origin}/mcp`]);
  const inDev = await startServer(plain.root, plain.dev);
  const servers = { direct, proxied, inDev };
  await interleaved(servers, 1, callTimes);
  const samples = await interleaved(servers, 5, callTimes);
  for (const server of Object.values(servers)) await server.stop();

  const ms = (value) => `${value.toFixed(2)} ms`;
  const added = (times) => ms(median(times) - median(samples.direct));
  printTable("One tools/call at a time", "Takes", "The proxy adds");
  printRow("To a built server", ms(median(samples.direct)), "");
  printRow("To the same server, through `dev --url`", ms(median(samples.proxied)), added(samples.proxied));
  printRow("To the same app, run by `dev`", ms(median(samples.inDev)), added(samples.inDev));
}
