import { bindMcpApp } from "@copilotkit/mcp-apps-renderer";

/** CopilotKit sends a widget's requests through its agent, one at a time. This agent passes them to the server. */
export function mountInCopilotKit({ client, container, input, resourceUri, result, showMessage }) {
  const relays = {
    "resources/read": (params) => client.readResource(params),
    "tools/call": (params) => client.callTool(params),
  };
  window.relayTimes = [];
  const agent = {
    threadId: "chat",
    isRunning: false,
    addMessage: ({ content }) => showMessage(content),
    async runAgent({ forwardedProps }) {
      const { method, params } = forwardedProps.__proxiedMCPRequest;
      const startedAt = Date.now();
      const answer = await relays[method](params);
      window.relayTimes.push(Date.now() - startedAt);
      return { result: answer };
    },
  };
  const content = { resourceUri, result, toolInput: input, serverHash: "server" };
  const iframe = container.appendChild(document.createElement("iframe"));
  iframe.style = "width: 100%; border: 0";
  const session = bindMcpApp({
    iframe,
    getContent: () => content,
    getAgent: () => agent,
    host: { runAgent: async () => ({}) },
    hooks: { onSizeChanged: ({ height }) => iframe.style.setProperty("height", `${height}px`) },
  });
  session.syncContent(content);
}
