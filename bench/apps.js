// The one app, as each tool wants it written: a tool that returns 20 contacts, a widget that lists them, and a tool
// that copies a table to S3. That one is never called, so no measure waits for a network.

const PACKAGES = `import { PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { eq } from "drizzle-orm";
import { pgTable, text } from "drizzle-orm/pg-core";
import { drizzle } from "drizzle-orm/pg-proxy";`;

const STORAGE = `const people = pgTable("people", { id: text().primaryKey(), name: text().notNull(), team: text() });
const db = drizzle(async () => ({ rows: [] }));
const s3 = new S3Client({ region: "eu-west-1" });
async function exportTeam({ team }) {
  const rows = await db.select().from(people).where(eq(people.team, team));
  await s3.send(new PutObjectCommand({ Bucket: "contacts", Key: team + ".json", Body: JSON.stringify(rows) }));
  return { content: [{ type: "text", text: "Exported." }] };
}`;

const EXPORT_TOOL = `name: "export_team", title: "Export team", description: "Copies a team's contacts to storage.",
  inputSchema: z.object({ team: z.string() }),
  annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: true }`;

const SCHEMAS = `const contact = z.object({ id: z.string(), name: z.string(), email: z.string() });
const contacts = Array.from({ length: 20 }, (_, n) => ({ id: "c" + n, name: "Contact " + n, email: "c" + n + "@example.com" }));`;

const TOOL = `title: "Pick contact", description: "Opens a contact picker.",
  inputSchema: z.object({ filter: z.string().optional() }), outputSchema: z.object({ contacts: z.array(contact) }),
  annotations: { readOnlyHint: true, destructiveHint: false, openWorldHint: false }`;

const handler = (label) =>
  `async () => ({ content: [{ type: "text", text: "${label}" }], structuredContent: { contacts } })`;

const list = (label) => `const [picked, setPicked] = useState("");
  return <main><h1 id="label">${label}</h1><p>{picked}</p>
    <ul>{contacts?.map(({ id, name }) => <li key={id}><button type="button" onClick={() => setPicked(id)}>{name}</button></li>)}</ul></main>;`;

/** A module with an effect, which `options.top` may import ahead of the packages. */
export const SETUP = 'process.env.STAGE = "dev";';

export function ourServer(label, { top = "", tools = 1, widgets = 1 } = {}) {
  const others = Array.from(
    { length: tools - 1 },
    (_, n) =>
      `defineTool({ name: "tool_${n}", widget: "${n % widgets ? `w${n % widgets}` : "contacts"}", ${TOOL}, handler: ${handler(n)} })`,
  );
  return `import { defineApp, defineTool } from "create-mcp-app/server";
import { z } from "zod";
${top}
${PACKAGES}
${SCHEMAS}
${STORAGE}
const exporter = defineTool({ ${EXPORT_TOOL}, handler: exportTeam });
const pick = defineTool({ name: "pick_contact", widget: "contacts", ${TOOL}, handler: ${handler(label)} });
export default defineApp({ name: "contacts", version: "1.0.0", tools: [pick, exporter, ${others.map((tool) => tool.replace("readOnlyHint: true", "readOnlyHint: false")).join(",\n")}] });`;
}

export function ourReactWidget(label, top = "") {
  return `import { useWidgetState } from "create-mcp-app/react";
import { useState } from "react";
${top}
export function Contacts() {
  const contacts = useWidgetState().data?.contacts;
  ${list(label)}
}`;
}

export const OUR_REACT_PAGE = {
  "widgets/contacts/index.html":
    '<!doctype html><meta charset="utf-8"><div id="root"></div><script type="module" src="main.tsx"></script>',
  "widgets/contacts/main.tsx": `import { createRoot } from "react-dom/client";
import { Contacts } from "./contacts.tsx";
createRoot(document.getElementById("root")).render(<Contacts />);`,
};

export function ourPlainWidget(label) {
  return `<!doctype html><meta charset="utf-8"><h1 id="label">${label}</h1><ul></ul>
<script type="module">
/*__EXT_APPS_BUNDLE__*/
const app = new ExtApps.App({ name: "contacts", version: "1" });
app.ontoolresult = ({ structuredContent }) => {
  const row = ({ name }) => Object.assign(document.createElement("li"), { textContent: name });
  document.querySelector("ul").replaceChildren(...structuredContent.contacts.map(row));
};
await app.connect();
</script>`;
}

export function theirServer(label, { top = "" } = {}) {
  return `import { MCPServer } from "mcp-use";
import { z } from "zod";
${top}
${PACKAGES}
${SCHEMAS}
${STORAGE}
const server = new MCPServer({ name: "contacts", version: "1.0.0" });
export const pick = server.tool({ name: "pick_contact", view: { name: "contacts" }, ${TOOL} }, ${handler(label)});
export const exporter = server.tool({ ${EXPORT_TOOL} }, exportTeam);
export default server;`;
}

export function theirWidget(label, top = "") {
  return `import { useToolContext } from "mcp-use/react";
import { useState } from "react";
${top}
export default function Contacts() {
  const contacts = useToolContext().toolOutput?.contacts;
  ${list(label)}
}`;
}
