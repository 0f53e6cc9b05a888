import { startVsCode } from "../test/outside/hosts/vscode.js";
import { removeScratchFolders } from "../test/support/project.js";
import { RELAXED_MS } from "./comparisons.js";
import { cell, interleaved, printRow, printTable } from "./report.js";
import { series } from "./saves.js";
import { startServer } from "./system.js";

let saves = 0;

/** Runs in the host's frame. Leaves there a promise of the time when the widget in view has `label` and all its rows. */
function expectLabel(label) {
  window.benchShown = new Promise((resolve, reject) => {
    const timer = setInterval(() => {
      const page = document.querySelector("iframe[data-mcp-app-widget]")?.contentDocument ?? document;
      if (page.querySelectorAll("li").length !== 20 || page.querySelector("#label")?.textContent !== label) return;
      clearInterval(timer);
      resolve(performance.timeOrigin + performance.now());
    }, 2);
    setTimeout(reject, 30_000, new Error(`The widget never showed "${label}".`));
  });
}

async function savesInChat(host, contender) {
  contender.reset();
  const server = await startServer(contender.root, contender.dev);
  host.connect(`${server.origin}/mcp`);
  const frame = await host.call("pick_contact");

  async function timeUntil(label, action) {
    await frame.evaluate(expectLabel, label);
    const started = performance.timeOrigin + performance.now();
    action?.(label);
    return (await frame.evaluate(() => window.benchShown)) - started;
  }
  const save = () => timeUntil(`save ${++saves}`, contender.saveWidget);
  await timeUntil("start");
  await series(save, 1, RELAXED_MS);
  const times = await series(save, 15, RELAXED_MS);
  await server.stop();
  return times;
}

/** Needs the VS Code that scripts/install-outside.sh installs. mcp-use's widget showed no save there. */
export async function vscode({ pair, plain }) {
  const samples = await interleaved({ React: pair.ours, "Plain HTML": plain }, 1, async (contender) => {
    const host = await startVsCode();
    try {
      return await savesInChat(host, contender);
    } finally {
      await host.close();
      removeScratchFolders();
    }
  });
  printTable("Inside VS Code", "Widget save to DOM change");
  for (const [kind, times] of Object.entries(samples)) printRow(kind, cell(times, "ms", true));
}
