import { expect, onTestFinished } from "vitest";
import { serverSource, widgetSource } from "../../support/apps.js";
import { startDev } from "../../support/process.js";
import { createProject } from "../../support/project.js";
import { openChat } from "./chat-host.js";

export const SERVER = serverSource(
  `{ name: "show", widget: "card", inputSchema: z.object({ who: z.string().optional() }), handler: () => text("result " + ++counts.show) },
   { name: "save", visibility: ["app"], inputSchema: z.object({}).loose(), handler: ({ fail }) => (fail ? { ...text("refused " + ++counts.refused), isError: true } : text("saved " + ++counts.save)) },
   { name: "reset", handler: () => text(Object.keys(counts).map((name) => (counts[name] = 0))) },
   { name: "counts", handler: () => text(JSON.stringify(counts)) },
   { name: "slow", async handler(_, { mcpReq }) {
       const { progressToken } = mcpReq._meta ?? {};
       if (progressToken !== undefined) await mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress: 1 } });
       await new Promise((resolve) => { counts.waiting++; release = resolve; mcpReq.signal.onabort = () => resolve(counts.cancelled++); });
       return text("slow done");
   } },
   { name: "release", handler: () => text(release()) }`,
  "widgets: { card: { permissions: { geolocation: {} } } }",
  "const counts = { show: 0, save: 0, refused: 0, waiting: 0, cancelled: 0 }; let release;",
);

export function card(label, { body = "", script = "", head = "" } = {}) {
  const show = `app.ontoolresult = ({ content }) => (document.querySelector("#out").textContent = "${label}: " + content[0].text);`;
  return widgetSource(`<p id="out">loading</p>${body}`, `${show}\n${script}`, head);
}

const DEFAULT_FILES = { "widgets/card.html": card("one") };

/** A project, its dev and a chat of their own, for a test that changes the server, the flags or dev itself. */
export async function ownLiveApp(files = DEFAULT_FILES, args = [], env = {}) {
  const project = createProject({ "src/server.ts": SERVER, ...files });
  const dev = await startDev(project.root, args, env);
  onTestFinished(() => dev.stop());
  return withChat(project, dev);
}

let shared;

/** A new chat with the test file's one dev, whose widget is now `files` and whose counts are zero. */
export async function liveApp(files = DEFAULT_FILES) {
  if (!shared) {
    const project = createProject({ "src/server.ts": SERVER, ...files });
    shared = { project, dev: await startDev(project.root), files };
  }
  const { project, dev } = shared;
  const from = dev.output.length;
  if (shared.isUsed) {
    for (const file of Object.keys(shared.files)) if (!(file in files)) project.remove(file);
    for (const [file, content] of Object.entries(files)) project.write(file, content);
  }
  Object.assign(shared, { files, isUsed: true });
  const app = await withChat(
    project,
    Object.create(dev, { waitFor: { value: (pattern) => dev.waitFor(pattern, from) } }),
  );
  await app.chat.page.evaluate(() => callTool("reset"));
  return app;
}

async function withChat(project, dev) {
  const chat = await openChat(dev.url);
  const counts = async () => JSON.parse((await chat.page.evaluate(() => callTool("counts"))).content[0].text);
  return { project, dev, chat, counts, save: (...source) => project.write("widgets/card.html", card(...source)) };
}

/** The prompt for a write that waits, in a shell's frame or the preview. */
export const promptFor = (page, name) => page.getByRole("group", { name });

/** The texts that are offered to copy. */
export const unrestoredIn = (page) =>
  page.locator("mcp-app-reload textarea").evaluateAll((areas) => areas.map(({ value }) => value));

export const shows = (view, text) => expect.poll(view.text).toContain(text);

export const isPoll = ({ params }) => /mcp-app-live=/.test(params?.uri ?? params?.arguments?.uri ?? "");
