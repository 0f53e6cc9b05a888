// The hooks are here, so that the benchmark can use these helpers outside the test runner.
import { afterAll } from "vitest";
import { stopPrograms } from "./process.js";
import { removeScratchFolders } from "./project.js";

afterAll(async () => {
  await stopPrograms();
  removeScratchFolders();
});
