import { describe, expect, test } from "vitest";
import { callText, readWidget, serverSource, widgetSource } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { createProject } from "../../support/project.js";
import { WAY_NAMES, waysOf } from "../ways.js";

const project = createProject({
  "widgets/card.html": widgetSource("<p>Card for {{who}}</p>"),
  "src/server.ts": serverSource(
    `{ name: "show", widget: "card", handler: (_, ctx) => text(ctx.seenBy + " " + ctx.identity.subject) },
     { name: "secret", roles: ["admin"], handler: () => text("Secret") }`,
    `auth: { type: "custom", verify: (token) => ({ subject: token }), stdio: { subject: "ada" } },
     serverOptions: { cacheHints: { "resources/read": { ttlMs: 60000, cacheScope: "public" } } },
     setup(server) {
       server.registerPrompt("hello", {}, () => ({ messages: [] }));
       server.server.use("prompts/get", async (request, ctx, next) => ({ ...(await next(request, ctx)), description: ctx.identity.subject }));
       server.server.use("tools/call", (request, ctx, next) => {
         const name = request.params.name === "alias" ? "secret" : request.params.name;
         return next({ ...request, params: { ...request.params, name } }, { ...ctx, seenBy: ctx.identity.subject });
       });
       server.server.use("resources/read", async (request, ctx, next) => {
         const result = await next(request, ctx);
         return { ...result, contents: result.contents.map((item) => ({ ...item, text: item.text.replace("{{who}}", ctx.identity.subject) })) };
       });
     }`,
  ),
});

const ways = waysOf(project);

describe.each(WAY_NAMES)("%s", (way) => {
  test("the user's middleware sees the caller and widget reads, and cacheHints hold for widgets", async () => {
    const target = await ways[way]();
    for (const kind of ["modern", "v1"]) {
      const client = await connect(target, { kind, headers: { authorization: "Bearer ada" } });
      expect(await callText(client, "show")).toBe("ada ada");
      expect((await client.getPrompt({ name: "hello" })).description).toBe("ada");
      await expect(callText(client, "alias")).rejects.toThrow(/needs the role admin/);

      const { ttlMs, cacheScope } = await client.readResource({ uri: "ui://widgets/card.html" });
      expect({ ttlMs, cacheScope }).toEqual(kind === "modern" ? { ttlMs: 60000, cacheScope: "public" } : {});
      expect((await readWidget(client, "card")).text).toContain("<p>Card for ada</p>");
      await client.close();
    }
  });
});
