import { relative } from "node:path";
import { expect, test } from "vitest";
import { entryFiles } from "../../../src/dev/upstream/external/entry-files.ts";
import { createProject } from "../../support/project.js";

const scripts = {
  dev: "cross-env NODE_ENV=development concurrently \"npm run watch\" 'npm run serve'",
  both: "concurrently npm:dev:*",
  "dev:ui": "esbuild src/client.ts --bundle --watch",
  "dev:api": "nodemon --exec tsx main.ts",
  watch: "vite build --watch",
  build: "node build.mjs",
  serve: "bun --watch main.ts",
  start: "npm run build && node .",
  loop: "npm run loop",
};
const files = ["main.ts", "build.mjs", "src/client.ts", "dist/server.js", "my server.js"];
const project = createProject({
  ...Object.fromEntries(files.map((file) => [file, ""])),
  "package.json": JSON.stringify({ main: "dist/server.js", scripts }),
});

test.each([
  [["npm", "run", "dev"], ["main.ts"]],
  [["pnpm", "both"], ["main.ts"]],
  [
    ["npm", "start"],
    ["build.mjs", "dist/server.js"],
  ],
  [["npx", "tsx", "watch", "main.ts"], ["main.ts"]],
  [["/usr/bin/node", "my server.js"], ["my server.js"]],
  [["npm", "run", "loop"], []],
  [["uvicorn", "main:app"], []],
])("%j runs %j", (command, entries) => {
  const found = entryFiles(project.root, command).map((path) => relative(project.root, path).replaceAll("\\", "/"));
  expect(found).toEqual(entries);
});
