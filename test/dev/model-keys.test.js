import { expect, test } from "vitest";
import { callText } from "../support/apps.js";
import { mcpApp } from "../support/process.js";
import { createProject } from "../support/project.js";
import { v2Server } from "./proxy/servers.js";
import { devApp, versioned } from "./support.js";

const SHELL = { ANTHROPIC_API_KEY: "shell-a", OPENAI_API_KEY: "shell-o", MCP_APP_MODEL_KEY: "shell-m" };
const KEYS = `String(${JSON.stringify(Object.keys(SHELL))}.map((name) => process.env[name]))`;

test("the app gets the keys in its .env, and the model's only if .env asks for it", async () => {
  const files = { "src/server.ts": versioned(KEYS), ".env": "ANTHROPIC_API_KEY=own" };
  const { project, client, dev } = await devApp(files, { env: SHELL });
  expect(await callText(client, "version")).toBe("own,,");
  await dev.waitFor(/doesn't get the OPENAI_API_KEY of your shell.* set OPENAI_API_KEY in \.env/);
  expect(dev.output).not.toContain("ANTHROPIC_API_KEY");
  project.write(".env", "OPENAI_API_KEY=$OPENAI_API_KEY");
  expect(await callText(client, "version")).toBe(",shell-o,");
});

test("a server that can't start without a hidden key is told where to put it", async () => {
  const project = createProject({ "src/server.ts": 'throw new Error("OPENAI_API_KEY is missing");' });
  const { stderr } = await mcpApp(["call", "version"], { cwd: project.root, env: SHELL });
  expect(stderr).toContain("set OPENAI_API_KEY in .env");
});

test("a command doesn't get the model's keys", async () => {
  const project = createProject({
    "server.js": v2Server("", `server.registerTool("keys", {}, () => text(${KEYS}));`),
    "mcp-app.config.ts": `export default ${JSON.stringify({ server: { command: [process.execPath, "server.js"] } })};`,
  });
  const { stdout, output } = await mcpApp(["call", "keys"], { cwd: project.root, env: SHELL });
  expect(JSON.parse(stdout).content[0].text, output).toBe(",,");
});
