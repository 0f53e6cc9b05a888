// A widget written for ChatGPT runs in a host that has no window.openai.
import { expect, onTestFinished, test } from "vitest";
import { serverSource } from "../support/apps.js";
import { startDev } from "../support/process.js";
import { createProject } from "../support/project.js";
import { startChromium } from "./hosts/chromium.js";
import { startLibraryHost } from "./hosts/library.js";

const SERVER = serverSource(`
  { name: "count", widget: "count", annotations: { readOnlyHint: true }, inputSchema: z.object({ from: z.number() }),
    handler: ({ from }) => ({ ...text("Counted"), structuredContent: { next: from + 1 } }) }`);

const WIDGET = `<!doctype html><html lang="en"><title>Counter</title><button id="next">…</button>
<script type="module">
  import "create-mcp-app/openai";
  const button = document.querySelector("button");
  const draw = () => (button.textContent = window.openai.widgetState?.next ?? window.openai.toolOutput?.next);
  window.addEventListener("openai:set_globals", draw);
  draw();
  button.onclick = async () => {
    const { structuredContent } = await window.openai.callTool("count", { from: Number(button.textContent) });
    await window.openai.setWidgetState(structuredContent);
    await window.openai.sendFollowUpMessage({ prompt: "Now at " + structuredContent.next });
  };
</script>`;

test("in mcp-ui it shows its output, calls a tool, keeps state and sends a message", async () => {
  const host = await startLibraryHost("mcp-ui", startChromium);
  onTestFinished(() => host.close());
  const project = createProject({ "src/server.ts": SERVER, "widgets/count.html": WIDGET });
  const dev = await startDev(project.root, ["--allow-host", host.origin]);
  onTestFinished(() => dev.stop());
  host.connect(dev.url);

  const widget = await host.open("count", { from: 1 });
  const label = () => widget.evaluate(() => document.querySelector("#next")?.textContent);
  await expect.poll(label).toBe("2");
  await widget.click("#next");
  await expect.poll(label).toBe("3");
  await expect.poll(host.messages).toContain("Now at 3");
});
