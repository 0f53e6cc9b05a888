import { pollUri, type ShellState } from "../../protocol/live-protocol.ts";
import type { Message } from "../../widget/host-link.ts";
import { hostNameIn } from "./host-session.ts";

const REQUEST_ID = "mcp-app-live";

/** From here on the widget talks to the host itself. After its handshake, one read tells dev why reload is off. */
function tellDevAfterHandshake(uri: string): void {
  addEventListener("message", (event: MessageEvent<Message>) => {
    if (event.data?.id === REQUEST_ID) event.stopImmediatePropagation();
    const handshake = event.data?.result;
    if (!handshake?.hostInfo) return;
    const params = { uri: pollUri(uri, { mount: { host: hostNameIn(handshake), obstacle: "no-frames" } }) };
    // After the widget has said that it is ready.
    setTimeout(() =>
      window.parent.postMessage({ jsonrpc: "2.0", id: REQUEST_ID, method: "resources/read", params }, "*"),
    );
  });
}

/** Where nested frames don't run, the shell replaces itself with the widget. */
export function runWithoutFrames({ uri, widget }: ShellState): void {
  document.open();
  tellDevAfterHandshake(uri);
  for (const { code } of widget.libraries) document.write(`<!doctype html><script>${code}</script>`);
  document.write(widget.page);
  document.close();
}
