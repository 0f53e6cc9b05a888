// The README's promise, with the project that a newcomer gets. scripts/readme-picture.sh draws its picture from this.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createBin, run, startDev } from "../../support/process.js";
import { linkPackages, scratchFolder } from "../../support/project.js";
import { driveWidget } from "../hosts/chromium.js";

const POLL = { timeout: 60_000, interval: 100 };
const WINDOW = { width: 520, height: 660 };
export const PICTURE_SCALE = 1.5;
const ADDED = `<h1>Who should review the design?</h1><style>.avatar { background: #6d3fd9; color: white }</style>`;

async function scaffold() {
  const root = join(scratchFolder(), "my-app");
  const { code, output } = await run(process.execPath, [createBin, root, "--yes", "--no-install", "--no-git"]);
  expect(code, output).toBe(0);
  linkPackages(root);
  return root;
}

function readPicker() {
  return {
    heading: document.querySelector("h1")?.textContent,
    search: document.querySelector("#search")?.value,
    names: [...document.querySelectorAll("#list .name")].map((name) => name.textContent),
  };
}

async function drawSideBySide(browser, screenshots, path) {
  const page = await browser.newPage({ deviceScaleFactor: PICTURE_SCALE });
  const figures = Object.entries(screenshots).map(
    ([caption, png]) =>
      `<figure><figcaption>${caption}</figcaption><img src="data:image/png;base64,${png.toString("base64")}"></figure>`,
  );
  await page.setContent(`<style>
    body { display: flex; gap: 20px; width: max-content; margin: 0; padding: 16px; font: 600 16px/36px sans-serif }
    figure { margin: 0 }
    img { display: block; width: ${WINDOW.width}px; border: 1px solid #ccc; border-radius: 8px }
  </style>${figures.join("")}`);
  await page.locator("body").screenshot({ path });
}

export function testPicker(getVsCode) {
  test("a save changes the scaffolded picker in VS Code's chat", async () => {
    const vsCode = getVsCode();
    await vsCode.emptyChat();
    const root = await scaffold();
    const dev = await startDev(root);
    onTestFinished(() => dev.stop());
    const earlierSize = vsCode.page.viewportSize();
    await vsCode.page.setViewportSize(WINDOW);
    onTestFinished(() => vsCode.page.setViewportSize(earlierSize));
    vsCode.connect(dev.url);
    const picker = driveWidget(await vsCode.call("pick_contact", {}, "Let me pick a contact"));

    async function screenshotOf(expected) {
      await expect.poll(() => picker.evaluate(readPicker), POLL).toEqual(expected);
      const contentHeight = await picker.evaluate(() => document.body.offsetHeight);
      await expect.poll(async () => (await picker.box()).height, POLL).toBeCloseTo(contentHeight, -1);
      return vsCode.page.screenshot({ animations: "disabled" });
    }

    await expect.poll(async () => (await picker.evaluate(readPicker)).names, POLL).toHaveLength(5);
    await picker.type("#search", "design");
    const kept = { search: "design", names: ["Ben Sample", "Gus Example"] };
    const before = await screenshotOf(kept);

    const file = join(root, "widgets/picker.html");
    writeFileSync(file, readFileSync(file, "utf8").replace(`<main class="stack">`, `$&${ADDED}`));
    const after = await screenshotOf({ ...kept, heading: "Who should review the design?" });

    if (process.env.README_PICTURE) {
      const screenshots = { "A widget in VS Code's chat": before, "After saving widgets/picker.html": after };
      await drawSideBySide(vsCode.page.context().browser(), screenshots, process.env.README_PICTURE);
    }
  });
}
