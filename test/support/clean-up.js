// The hooks are here, so that the benchmark can use these helpers outside the test runner.
import { afterAll } from "vitest";
import { stopPrograms } from "./process.js";
import { removeScratchFolders, scratchFolder } from "./project.js";

// Dev and login keep files here, and no test may touch the user's own.
process.env.MCP_APP_HOME = scratchFolder();

afterAll(async () => {
  await stopPrograms();
  removeScratchFolders();
});
