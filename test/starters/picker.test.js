// starters.e2e.test.js puts the pickers in other languages through the same cases.
import { testPicker } from "./picker-cases.js";
import { serveStarter } from "./served.js";

testPicker(serveStarter("picker"));
