import { expect, onTestFinished, test } from "vitest";
import { readGreeter, viteApp } from "../../dev/existing-server/vite-app.js";
import { startDev } from "../../support/process.js";
import { driveWidget } from "../hosts/chromium.js";

const POLL = { timeout: 60_000, interval: 100 };

export function testOwnBuild(getVsCode) {
  test("a save changes an app that has its own Vite build and nothing of ours", async () => {
    const vsCode = getVsCode();
    const { project, args, env } = await viteApp();
    const dev = await startDev(project.root, args, env);
    onTestFinished(() => dev.stop());
    await vsCode.emptyChat();
    await dev.waitFor(/built in/);
    vsCode.connect(dev.url);
    const widget = driveWidget(await vsCode.call("greet"));
    const shown = () => expect.poll(() => widget.evaluate(readGreeter), POLL);
    await shown().toEqual({ heading: "First heading", greeting: "Hello, call 1", note: "" });
    await widget.type("#note", "Typed");

    project.edit("src/mcp-app.ts", "First heading", "Second heading");
    await shown().toEqual({ heading: "Second heading", greeting: "Hello, call 1", note: "Typed" });
    await dev.waitFor(/Live reload is on in .*It follows dist\/mcp-app\.html/);
  });
}
