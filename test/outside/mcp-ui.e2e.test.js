import { describe } from "vitest";
import { startChromium } from "./hosts/chromium.js";
import { startLibraryHost } from "./hosts/library.js";
import { testHost } from "./suite.js";

describe.each(["mcp-ui", "mcp-ui without a client"])("%s", (library) => {
  testHost(() => startLibraryHost(library, startChromium));
});
