import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { callText, serverSource, WAYS } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { createProject } from "../../support/project.js";

test("in dev, each module has the place that Node would give it", async () => {
  const project = createProject({
    "src/db/meta.ts": `const { filename } = import.meta;
      export default [import.meta.url, import.meta.dirname, filename, import.meta.resolve("./a.sql"), "import.meta.url"];`,
    "src/old/common.cjs": "#!/usr/bin/env node\nmodule.exports = [__dirname, __filename];",
    "src/own.mts": `import { dirname } from "node:path"; import { fileURLToPath } from "node:url";
      const __dirname = dirname(fileURLToPath(import.meta.url)); export default __dirname;`,
    "src/server.ts": serverSource(
      '{ name: "places", handler: () => text(JSON.stringify([...meta, ...common, own, __filename])) }',
      "",
      'import meta from "./db/meta.ts"; import common from "./old/common.cjs"; import own from "./own.mts";',
    ),
  });
  const url = (file) => pathToFileURL(project.path(file)).href;
  const client = await connect(await WAYS["dev over HTTP"](project));
  expect(JSON.parse(await callText(client, "places"))).toEqual([
    ...[url("src/db/meta.ts"), project.path("src/db"), project.path("src/db/meta.ts"), url("src/db/a.sql")],
    "import.meta.url",
    ...["src/old", "src/old/common.cjs", "src", "src/server.ts"].map(project.path),
  ]);
});
