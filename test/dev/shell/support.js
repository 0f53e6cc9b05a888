import { expect, onTestFinished } from "vitest";
import { serverSource, widgetSource } from "../../support/apps.js";
import { startDev } from "../../support/process.js";
import { createProject } from "../../support/project.js";
import { openChat } from "./chat-host.js";

export const SERVER = serverSource(
  `{ name: "show", widget: "card", inputSchema: z.object({ who: z.string().optional() }), handler: () => text("result " + ++counts.show) },
   { name: "save", visibility: ["app"], inputSchema: z.object({}).loose(), handler: () => text("saved " + ++counts.save) },
   { name: "counts", handler: () => text(JSON.stringify(counts)) },
   { name: "slow", async handler(_, { mcpReq }) {
       const { progressToken } = mcpReq._meta ?? {};
       if (progressToken !== undefined) await mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress: 1 } });
       await new Promise((resolve) => { counts.waiting++; release = resolve; mcpReq.signal.onabort = () => resolve(counts.cancelled++); });
       return text("slow done");
   } },
   { name: "release", handler: () => text(release()) }`,
  "widgets: { card: { permissions: { geolocation: {} } } }",
  "const counts = { show: 0, save: 0, waiting: 0, cancelled: 0 }; let release;",
);

export function card(label, { body = "", script = "", head = "" } = {}) {
  const show = `app.ontoolresult = ({ content }) => (document.querySelector("#out").textContent = "${label}: " + content[0].text);`;
  return widgetSource(`<p id="out">loading</p>${body}`, `${show}\n${script}`, head);
}

export async function liveApp(files = { "widgets/card.html": card("one") }, args = []) {
  const project = createProject({ "src/server.ts": SERVER, ...files });
  const dev = await startDev(project.root, args);
  onTestFinished(() => dev.stop());
  const chat = await openChat(dev.url);
  const counts = async () => JSON.parse((await chat.page.evaluate(() => callTool("counts"))).content[0].text);
  return { project, dev, chat, counts, save: (...source) => project.write("widgets/card.html", card(...source)) };
}

export const shows = (view, text) => expect.poll(view.text).toContain(text);

export const isPoll = ({ params }) => /mcp-app-live=/.test(params?.uri ?? params?.arguments?.uri ?? "");
