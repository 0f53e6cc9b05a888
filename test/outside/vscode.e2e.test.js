import { startVsCode } from "./hosts/vscode.js";
import { testHost } from "./suite.js";

testHost(startVsCode, { servers: ["built", "dev", "dev --stdio"] });
