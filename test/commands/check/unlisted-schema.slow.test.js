import { expect, onTestFinished, test } from "vitest";
import { mcpApp, startDev } from "../../support/process.js";
import { createProject } from "../../support/project.js";

const server = (sdk) => `import { McpServer } from "${sdk}";
import { z } from "zod";
import { z as z3 } from "zod/v3";
export default () => {
  const server = new McpServer({ name: "app", version: "1" });
  const add = (name, config) => server.registerTool(name, { annotations: { readOnlyHint: true }, ...config }, () => ({ content: [] }));
  add("union", { inputSchema: z.discriminatedUnion("kind", [z.object({ kind: z.literal("a") }), z.object({ kind: z.literal("b") })]) });
  add("transformed", { inputSchema: z.object({ n: z.string() }).transform(({ n }) => ({ n })) });
  ${sdk.includes("/sdk/") ? 'add("refined", { inputSchema: z3.object({ n: z3.number() }).refine(Boolean) }); add("shape", { inputSchema: { n: z.number() } });' : ""}
  add("plain", { inputSchema: z.object({ n: z.number() }).refine(Boolean) });
  add("empty", { inputSchema: z.object({}) });
  add("none", {});
  return server;
};`;

async function unlisted(root, ...target) {
  const { stdout } = await mcpApp(["check", ...target, "--json", "--no-browser"], { cwd: root });
  return JSON.parse(stdout).findings.flatMap(({ rule, subject }) => (rule === "unlisted-schema" ? subject.name : []));
}

test("each schema that SDK 1.x enforces but doesn't list is named, in the project and by URL", async () => {
  const { root } = createProject({ "src/server.ts": server("@modelcontextprotocol/sdk/server/mcp.js") });
  expect(await unlisted(root)).toEqual(["union", "transformed", "refined"]);
  const dev = await startDev(root);
  onTestFinished(() => dev.stop());
  await dev.waitFor(/tool union: It enforces an inputSchema that it doesn't list/);
  expect(await unlisted(root, dev.url)).toEqual(["union", "transformed", "refined"]);
});

test("version 2 lists them", async () => {
  const { root } = createProject({ "src/server.ts": server("@modelcontextprotocol/server") });
  expect(await unlisted(root)).toEqual([]);
});
