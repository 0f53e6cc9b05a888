import { startInspector } from "./hosts/inspector.js";
import { testHost } from "./suite.js";

testHost(startInspector, { hasChat: false });
