// In the whole browser, as the headless shell lacks parts of the platform.
import { expect, test, vi } from "vitest";
import { WHOLE_BROWSER } from "../../support/browser.js";
import { widget } from "../fixture.js";
import { hostFor } from "../support.js";

vi.stubEnv("MCP_APP_BROWSER", WHOLE_BROWSER);
const open = hostFor({ idle: { html: widget() } });

test("each part of the platform that a frame lacks is named, with what to do", async () => {
  const view = await open("idle");
  for (const [code, rule, words] of [
    ["navigator.mediaDevices.getUserMedia({ video: true })", "missing-permission", "camera: {}"],
    ["navigator.mediaDevices.getUserMedia({ audio: true })", "missing-permission", "microphone: {}"],
    ["navigator.geolocation.getCurrentPosition(() => {})", "missing-permission", "geolocation: {}"],
    ["navigator.clipboard.readText()", "unavailable-api", "paste"],
    ["out.requestFullscreen()", "unavailable-api", "requestDisplayMode"],
    ["out.requestPointerLock()", "unavailable-api", "requestPointerLock"],
    ["showSaveFilePicker()", "unavailable-api", "downloadFile"],
    ["navigator.serviceWorker.register('data:,')", "unavailable-api", "one document"],
    ["Notification.requestPermission()", "unavailable-api", "sendMessage"],
    ["close()", "unavailable-api", "requestTeardown"],
    ["print()", "blocked-dialog", "print()"],
    ["document.cookie = 'seen=1; domain=example.invalid'", "blocked-cookie", '"seen"'],
    ["history.pushState(null, '', '/towns')", "path-routing", "MemoryRouter"],
    ["Object.assign(document.createElement('a'), { href: 'two.html' }).click()", "leaves-page", "two.html"],
  ]) {
    const count = view.problems.length;
    await view.frame.evaluate(`void (async () => ${code})().catch(() => {})`);
    await expect.poll(() => view.problems[count]?.rule, { message: code }).toBe(rule);
    expect(`${view.problems[count].cause} ${view.problems[count].fix}`).toContain(words);
  }
});
