// npm run bench [-- PART...]: measures us beside mcp-use, and prints Markdown tables. See docs/performance.md.
import { cpus, totalmem } from "node:os";
import * as comparisons from "./comparisons.js";
import { mcpUse, ours } from "./contenders.js";
import { ownBuild } from "./own-build.js";
import { proxy } from "./proxy.js";
import { printTable } from "./report.js";
import { launch } from "./saves.js";
import * as scaling from "./scaling.js";
import { tryWidget } from "./try.js";
import { vscode } from "./vscode.js";
import { installOurs, installTheirs, remove } from "./workspace.js";

const { sizes, widgetSaves, serverSaves, starts, calls, heavy } = comparisons;
const COMPARED = { sizes, widgetSaves, serverSaves, starts, calls, heavy };
const PARTS = { ...COMPARED, ownBuild, proxy, vscode, try: tryWidget, ...scaling };

function refuse(message) {
  console.error(message);
  process.exit(1);
}

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 22 || (major === 22 && minor < 22))
  refuse(`mcp-use needs Node 22.22 or later, and this is ${process.version}. Put a newer Node first on PATH.`);
const wanted = process.argv.slice(2);
for (const name of wanted)
  if (!(name in PARTS)) refuse(`There is no part "${name}". Choose from: ${Object.keys(PARTS).join(", ")}.`);
const chosen = Object.keys(PARTS).filter((name) => wanted.length === 0 || wanted.includes(name));
process.on("SIGINT", () => process.exit(130));

const [ourRoot, theirRoot] = [installOurs(), installTheirs()];
remove(theirRoot, ".mcp-use", "node_modules/.vite");
const browser = await launch();
const context = { browser, pair: { ours: ours(ourRoot), theirs: mcpUse(theirRoot) }, plain: ours(ourRoot, "plain") };
console.log(
  `Node ${process.version}, Chromium ${browser.version()}, ${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB.`,
);

if (chosen.some((name) => name in COMPARED))
  printTable("Measure", "create-mcp-app", "mcp-use 2.5.2", "Ratio", "Target");
for (const name of chosen) await PARTS[name](context);
await browser.close();
process.exit(0);
