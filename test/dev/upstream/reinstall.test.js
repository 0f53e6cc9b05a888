import { cpSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { start } from "../../support/process.js";
import { createProject, repoRoot, scratchFolder } from "../../support/project.js";
import { versioned } from "../support.js";

test("a page or a widget that is needed while our package is being reinstalled works afterwards", async () => {
  const copy = scratchFolder();
  for (const name of ["bin", "dist", "package.json"])
    cpSync(join(repoRoot, name), join(copy, name), { recursive: true });
  symlinkSync(join(repoRoot, "node_modules"), join(copy, "node_modules"), "junction");
  const project = createProject({ "src/server.ts": versioned("1") });
  const args = [join(copy, "bin/mcp-app.js"), "dev", "--no-open", "--port", "0"];
  const dev = start(process.execPath, args, { cwd: project.root });
  const [, origin] = await dev.waitFor(/(http:\/\/[\d.]+:\d+)\/mcp/);
  await expect.poll(async () => (await fetch(`${origin}/healthz`)).status).toBe(200);

  renameSync(join(copy, "dist"), join(copy, "away"));
  const refusal = await fetch(origin);
  expect([refusal.status, await refusal.text()]).toEqual([503, expect.stringContaining("being installed")]);
  project.write("widgets/a.html", "<p>A</p>");
  await dev.waitFor(/widget a error Cannot find module/);
  renameSync(join(copy, "away"), join(copy, "dist"));
  await dev.waitFor(/widget a rebuilt/);
  for (const path of ["/", "/widget-preview"]) expect((await fetch(origin + path)).status).toBe(200);
});
