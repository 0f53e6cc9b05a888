import { startLibraryHost } from "./hosts/library.js";
import { startFirefox } from "./hosts/webdriver.js";
import { testHost } from "./suite.js";

testHost(() => startLibraryHost("mcp-ui", startFirefox));
