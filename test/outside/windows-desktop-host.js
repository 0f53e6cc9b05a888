// Runs on Windows Node, inside a project: a desktop host that starts dev over stdio, sees a save through, and quits.
import { readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const server = JSON.parse(readFileSync("desktop-config.json", "utf8"));
const client = new Client({ name: "desktop", version: "1.0.0" });
const transport = new StdioClientTransport({ ...server, cwd: tmpdir(), stderr: "pipe" });
transport.stderr.on("data", (text) => console.log(String(text)));
await client.connect(transport);

const call = async () => (await client.callTool({ name: "pick_contact", arguments: {} })).content[0].text;
const before = await call();
const tool = "src/tools/pick-contact.ts";
writeFileSync(tool, readFileSync(tool, "utf8").replace(/text: `\w+/, "text: `Listed"));
while ((await call()) === before) await delay(100);
const after = await call();
const { contents } = await client.readResource({ uri: "ui://widgets/picker.html" });
await client.close();
console.log(`RESULT ${JSON.stringify({ platform: process.platform, after, mimeType: contents[0].mimeType })}`);
