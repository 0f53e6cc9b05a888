import { AppRenderer } from "@mcp-ui/client";
import { createElement } from "react";
import { createRoot } from "react-dom/client";

function render({ container, sandbox, name, input, result, showMessage }, props) {
  async function onMessage({ content }) {
    showMessage(content[0].text);
    return {};
  }
  const call = { toolName: name, toolInput: input, toolResult: result };
  createRoot(container).render(
    createElement(AppRenderer, { sandbox: { url: new URL(sandbox) }, onMessage, ...call, ...props }),
  );
}

export function mountInMcpUi(chat) {
  render(chat, { client: chat.client });
}

/** This way mcp-ui relays reads and calls, but tells the widget of neither. */
export function mountInMcpUiWithoutClient(chat) {
  render(chat, {
    toolResourceUri: chat.resourceUri,
    onReadResource: (params) => chat.client.readResource(params),
    onCallTool: (params) => chat.client.callTool(params),
  });
}
