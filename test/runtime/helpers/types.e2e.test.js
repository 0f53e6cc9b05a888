import { join } from "node:path";
import { expect, test } from "vitest";
import { run } from "../../support/process.js";
import { createProject, repoRoot } from "../../support/project.js";

const SOURCE = `import { claudeDomain, defineApp, defineTool, fitRows } from "create-mcp-app/server";
import { z } from "zod";

const orders = [{ id: 1, notes: "long" }];
const list = defineTool({
  name: "list",
  roles: ["staff"],
  outputSchema: z.object({ orders: z.array(z.object({ id: z.number(), notes: z.string().optional() })), dropped: z.number() }),
  handler: (_, { identity }) =>
    fitRows(orders, { columns: ["id"] }, ({ rows, dropped }) => ({
      content: [{ type: "text", text: identity?.subject ?? "" }],
      structuredContent: { orders: rows, dropped },
    })),
});
// @ts-expect-error A column that is not named may be gone.
fitRows(orders, { columns: ["id"] }, ({ rows }) => ({ content: rows.map(({ notes }) => ({ type: "text", text: notes })) }));
// @ts-expect-error There is no such column.
fitRows(orders, { columns: ["ids"] }, () => ({ content: [] }));
// @ts-expect-error OAuth needs a resource.
defineApp({ name: "a", version: "1", auth: { type: "oauth", issuer: "https://example.com" } });

export default defineApp({
  name: "a",
  version: "1",
  tools: [list],
  auth: { type: "oauth", issuer: process.env.ISSUER, resource: process.env.MCP_URL },
  limits: { rate: true },
  widgets: { card: { scopes: ["read"], domain: claudeDomain(process.env.MCP_URL) } },
});`;

test("the helpers, auth and limits are typed", async () => {
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: "nodenext", types: ["node"] };
  const { root } = createProject({ "src/server.ts": SOURCE, "tsconfig.json": JSON.stringify({ compilerOptions }) });
  const { code, output } = await run(process.execPath, [join(repoRoot, "node_modules/typescript/bin/tsc")], {
    cwd: root,
  });
  expect([code, output]).toEqual([0, ""]);
});
