import { describe } from "vitest";
import { SAVES } from "./app.js";
import { startChromium } from "./hosts/chromium.js";
import { startLibraryHost } from "./hosts/library.js";
import { testHost } from "./suite.js";

describe.each([
  ["mcp-ui", { built: Object.keys(SAVES), dev: Object.keys(SAVES) }],
  ["mcp-ui without a client", { built: ["lite"], dev: ["plain"] }],
])("%s", (library, widgets) => {
  testHost(() => startLibraryHost(library, startChromium), { widgets });
});
