// All that is tried in VS Code's chat shares one VS Code, which is slow to start.
import { describe } from "vitest";
import { startVsCode } from "./hosts/vscode.js";
import { testHost } from "./suite.js";
import { testOwnBuild } from "./vscode/own-build.js";
import { PICTURE_SCALE, testPicker } from "./vscode/picker.js";
import { testProfile } from "./vscode/profile.js";
import { testTutorial } from "./vscode/tutorial.js";

const pageOptions = process.env.README_PICTURE ? { deviceScaleFactor: PICTURE_SCALE } : {};
const getVsCode = testHost(() => startVsCode({ pageOptions }), {
  widgets: { built: ["plain", "lite"], dev: ["react"], "dev --stdio": ["plain"] },
});

describe("in a new chat", { timeout: 300_000 }, () => {
  testTutorial(getVsCode);
  testPicker(getVsCode);
  testOwnBuild(getVsCode);
  testProfile(getVsCode);
});
