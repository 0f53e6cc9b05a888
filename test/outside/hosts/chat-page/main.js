// A bare chat around a host library. The query says which library, server, tool and input.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { mountInCopilotKit } from "./copilotkit.js";
import { mountInMcpUi, mountInMcpUiWithoutClient } from "./mcp-ui.js";

const LIBRARIES = {
  "mcp-ui": mountInMcpUi,
  "mcp-ui without a client": mountInMcpUiWithoutClient,
  CopilotKit: mountInCopilotKit,
};
const capabilities = { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } };

const { library, server, sandbox, name, input } = JSON.parse(new URLSearchParams(location.search).get("call"));
const client = new Client({ name: library, version: "1.0.0" }, { capabilities });
await client.connect(new StreamableHTTPClientTransport(new URL(server)));
const { tools } = await client.listTools();
const container = document.querySelector("#widget");

LIBRARIES[library]({
  client,
  container,
  sandbox,
  name,
  input,
  resourceUri: tools.find((tool) => tool.name === name)._meta.ui.resourceUri,
  result: await client.callTool({ name, arguments: input }),
  showMessage: (text) => document.querySelector("#messages").append(text),
});
container.scrollIntoView();
