// window.openai for the profiles that have it. It shares the frame's messages with any bridge of the widget's own.
import { PendingRequests } from "../../protocol/pending-requests.ts";
import { createOpenAi, type HostState, type OpenAiBridge, STATE_KEY } from "../../widget/openai/translate.ts";
import type { OpenAi } from "../../widget/openai/types.ts";
import { createCallTool } from "../../widget/tools/call-tool.ts";
import { OPENAI_ID, type OpenAiInit } from "../browser/sandbox/sandbox-messages.ts";
import { connectOpenAiPage } from "./openai-handshake.ts";

type Reply = { result: never; error?: { message: string } };

const proxy = parent;

function createBridge(): OpenAiBridge {
  const pending = new PendingRequests<Reply>();
  const notify = async (method: string, params = {}): Promise<void> =>
    proxy.postMessage({ jsonrpc: "2.0", method, params }, "*");
  async function request(method: string, params: object): Promise<never> {
    const id = `${OPENAI_ID}${pending.nextId()}`;
    proxy.postMessage({ jsonrpc: "2.0", id, method, params: JSON.parse(JSON.stringify(params)) }, "*");
    const { result, error } = await pending.waitFor(id);
    if (error) throw new Error(error.message);
    return result;
  }
  addEventListener("message", (event) => {
    if (pending.resolve(event.data?.id, event.data)) event.stopImmediatePropagation();
  });
  return {
    callTool: createCallTool({ callServerTool: (params) => request("tools/call", params) }),
    sendMessage: (params) => request("ui/message", params),
    openLink: (params) => request("ui/open-link", params),
    requestDisplayMode: (params) => request("ui/request-display-mode", params),
    requestTeardown: () => notify("ui/notifications/request-teardown"),
    sendSizeChanged: (params) => notify("ui/notifications/size-changed", params),
    saveState: (state) => request("ui/set-view-state", { state: { [STATE_KEY]: state } }),
    tellModel: (text) => request("ui/update-model-context", { content: [{ type: "text", text }] }),
  };
}

export function provideOpenAi({ hasOwnBridge, ...init }: OpenAiInit): void {
  const { openai, follow } = createOpenAi(createBridge());
  const snapshot: HostState = init;
  follow(snapshot);
  addEventListener("message", ({ source, data }) => {
    if (source !== proxy) return;
    if (data?.result?.hostContext) Object.assign(snapshot.host, data.result.hostContext);
    if (data?.method === "ui/notifications/host-context-changed") Object.assign(snapshot.host, data.params);
    if (data?.method === "ui/notifications/tool-input") snapshot.input = data.params.arguments;
    if (data?.method === "ui/notifications/tool-result") snapshot.result = data.params;
    follow(snapshot);
  });

  const parsed = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
  let isConnecting = hasOwnBridge;
  Object.defineProperty(window, "openai", {
    configurable: true,
    enumerable: true,
    get(): OpenAi {
      if (!isConnecting) void parsed.then(connectOpenAiPage);
      isConnecting = true;
      return openai;
    },
    set: (value: unknown) => Object.defineProperty(window, "openai", { value, writable: true }),
  });
}
