import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { camelCase, kebabCase } from "../../src/scaffold/templates/names.ts";
import { listStarters, starterFiles } from "../../src/scaffold/templates/templates.ts";
import { read, scaffoldLinked } from "../scaffold/support.js";
import { run } from "../support/process.js";
import { repoRoot } from "../support/project.js";

const plainStarters = listStarters().filter((starter) => starterFiles(starter).has(`widgets/${starter.widget}.html`));

// tsc doesn't read HTML, so each inline script is lifted out, and its widget given the types of its tools.
test.each(plainStarters)("the inline script of $name agrees with its tools and the widget API", async (starter) => {
  const root = await scaffoldLinked("--template", starter.name);
  const [, script] = /<script type="module">(.*?)<\/script>/s.exec(read(root, `widgets/${starter.widget}.html`));
  const [tool, ...helpers] = starter.tools.map((name) => `typeof tools.${camelCase(name)}`);
  const prelude = `import * as ExtApps from "@modelcontextprotocol/ext-apps";
    import type { ToolOutput } from "create-mcp-app/widget";
    import type * as tools from "../src/tools/${kebabCase(starter.tools[0])}.ts";\n`;
  const typed = script
    .replace("connectWidget({", `connectWidget<${tool}, ${helpers.join(" | ") || "never"}>({`)
    .replace(
      "createAction(",
      `createAction<Omit<ToolOutput<${helpers[0]}>, "state"> & { state: any }, typeof widget.state>(`,
    )
    .replaceAll("document.querySelectorAll(", "document.querySelectorAll<HTMLElement>(");
  writeFileSync(join(root, "widgets/inline.ts"), prelude + typed.replace(/^( *const \$ = .*?\)) =>/m, "$1: any =>"));
  const tsc = join(repoRoot, "node_modules/typescript/bin/tsc");
  expect((await run(process.execPath, [tsc, "--strict", "false"], { cwd: root })).output).toBe("");
});
