import { beforeAll } from "vitest";
import { readWidget, serverSource } from "../support/apps.js";
import { newPage } from "../support/browser.js";
import { connect } from "../support/clients.js";
import { startDev } from "../support/process.js";
import { createProject } from "../support/project.js";

export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAIAAAABCAYAAAD0In+KAAAAEUlEQVR4nGP4z8Dwn+E/w38AEPgD/U6VwW8AAAAASUVORK5CYII=",
  "base64",
);

export const inModule = (code) => `<script type="module">\n${code}</script>`;

/** Serves the files with widgets as a build has them. */
export function compiledProject(files) {
  const served = { project: createProject({ "src/server.ts": serverSource(""), ...files }) };
  beforeAll(async () => {
    served.dev = await startDev(served.project.root, ["--no-live"]);
    served.client = await connect(served.dev.url);
  });
  served.html = async (name) => (await readWidget(served.client, name)).text;
  /** Runs the document alone, and gives `window.result` with the page's errors and requests. */
  served.run = async (name) => {
    const page = await newPage();
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    const body = await served.html(name);
    await page.route("**", (route) => {
      if (route.request().isNavigationRequest())
        return route.fulfill({ body, contentType: "text/html; charset=utf-8" });
      problems.push(route.request().url());
      return route.abort();
    });
    await page.goto("http://widget.test/");
    const result = await page.evaluate(async () =>
      typeof window.result === "function" ? window.result() : window.result,
    );
    await page.close();
    return { result, problems };
  };
  return served;
}
