import { cell, interleaved, median, printRow, printTable } from "./report.js";
import { startServer, timeCommand } from "./system.js";
import { binOf, installStarter, npm } from "./workspace.js";

const ROUNDS = 7;
/** What the starter's one test does. */
const TRY = ["try", "pick_contact", '{"filter":"design"}', "--fill", "Search contacts=ben", "--click", "Ben Sample"];

function timeTest(root) {
  const started = performance.now();
  npm(root, "test");
  return performance.now() - started;
}

/** The same use of the default starter's widget, by `mcp-app try` and by its test. */
export async function tryWidget() {
  const root = installStarter();
  const bin = binOf(root, "create-mcp-app", "mcp-app");
  const dev = await startServer(root, (port) => [bin, "dev", "--no-open", "--port", port]);
  const ways = { try: () => timeCommand(root, [bin, ...TRY]), test: () => timeTest(root) };
  await interleaved(ways, 1, (time) => time());
  const samples = await interleaved(ways, ROUNDS, (time) => time());
  await dev.stop();

  const ratio = median(samples.try) / median(samples.test);
  printTable("Fill a field and click", "Takes", "Ratio", "Target");
  printRow("`npm test`, with one test", cell(samples.test, "ms"), "", "");
  const verdict = `0.5 ${ratio <= 0.5 ? "met" : "missed"}`;
  printRow("`mcp-app try`, with dev running", cell(samples.try, "ms"), ratio.toFixed(2), verdict);
}
