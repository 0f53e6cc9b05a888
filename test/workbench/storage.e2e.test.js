// A widget's frame is a third party, so a browser's setting decides whether it has storage.
import { readFileSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { widgetSource } from "../support/apps.js";
import { projectOf } from "../support/failing-widgets.js";
import { startDev } from "../support/process.js";
import { openWorkbench, shows } from "./support.js";

const NOTES = widgetSource(
  '<h1>Notes</h1><input aria-label="Note"><button onclick="localStorage.saved = 1; this.append(\'d\')">Save</button>',
);

test.each(["allowed", "blocked"])(
  "with third-party storage %s, widgets reload and keep their state",
  async (thirdPartyStorage) => {
    const project = projectOf({ notes: NOTES });
    const dev = await startDev(project.root);
    onTestFinished(() => dev.stop());
    const { widget, turn, run, panel } = await openWorkbench(dev.origin, "", { thirdPartyStorage });
    const notes = (index) => widget(index).frameLocator("iframe[data-mcp-app-widget]");
    const inNotes = (action) => notes(1).locator("body").evaluate(action);
    await shows(notes(0), "Notes");
    await run();
    await notes(1).getByLabel("Note").fill("Typed");
    await inNotes(() => app.setViewState({ tab: 2 }));

    const file = project.path("widgets/notes.html");
    writeFileSync(file, readFileSync(file, "utf8").replace("Notes", "Jottings"));
    for (const index of [0, 1]) await shows(notes(index), "Jottings");
    await expect.poll(() => notes(1).getByLabel("Note").inputValue()).toBe("Typed");
    await turn().getByRole("button", { name: "Remount" }).click();
    await expect.poll(() => notes(1).getByLabel("Note").inputValue()).toBe("");
    await expect.poll(() => inNotes(() => app.getHostContext().viewState)).toEqual({ tab: 2 });
    const problems = await panel("Problems");
    await shows(problems, "No problems");

    await notes(1).getByRole("button").press("Enter");
    if (thirdPartyStorage === "allowed") await shows(notes(1), "Saved");
    else await shows(problems, "A widget may have no storage");
  },
);
