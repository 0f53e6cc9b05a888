// The published three.js example evaluates the code that it is given, so it works only where eval does.
import { afterAll, beforeAll, expect, test } from "vitest";
import { checkApp } from "../../src/commands/check/check-app.ts";
import { AppSession } from "../../src/session/app-session.ts";
import { installed } from "./hosts/installed.js";

let session;
beforeAll(async () => {
  const entry = installed(
    "server-threejs",
    "test/outside/node_modules/@modelcontextprotocol/server-threejs/dist/index.js",
  );
  session = await AppSession.start({ command: [process.execPath, entry, "--stdio"] });
});
afterAll(() => session?.close());

const TOOL = "show_threejs_scene";
const scene = { code: "canvas.dataset.ran = new THREE.Vector2(3, 4).length();" };

test("its scene runs under Claude's profile", async () => {
  const view = await session.open({ tool: TOOL, arguments: scene, host: "claude" });
  await view.frame.locator('canvas[data-ran="5"]').waitFor();
  expect(view.problems).toEqual([]);
});

test("the strict host blocks it, and says that it works in Claude", async () => {
  const view = await session.open({ tool: TOOL, arguments: scene });
  await expect.poll(() => view.problems).toMatchObject([{ rule: "csp-violation", hosts: { works: ["claude"] } }]);
});

test("it passes the check for Claude", async () => {
  const { findings } = await checkApp(session, { host: "claude" });
  expect(findings.filter(({ severity }) => severity === "error")).toEqual([]);
});
