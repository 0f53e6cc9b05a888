import { startLibraryHost } from "./hosts/library.js";
import { startWebKit } from "./hosts/webdriver.js";
import { testHost } from "./suite.js";

testHost(() => startLibraryHost("mcp-ui", startWebKit));
