import { startChromium } from "./hosts/chromium.js";
import { startLibraryHost } from "./hosts/library.js";
import { testHost } from "./suite.js";

testHost(() => startLibraryHost("CopilotKit", startChromium), { queuesRequests: true });
